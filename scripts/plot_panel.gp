# Draws one panel: a chart for each y column, side by side. It follows plot_page.gp, and needs:
#
#   panel, panel_title, panel_subtitle
#   x_name, chart_count, YName[], rate_unit   the columns on the axes
#   x_kind                                    log, date, sequence, or names, which no line joins
#   family_low, family_high                   what the y axis must hold, beside the panel's own points
#   tick_count, TickX[], TickLabel[]          x ticks; with none, powers of two
#   level_count, LevelName[], LevelEnd[]      the levels of memory along x; the last has no end
#   series_count, and for each series:
#     Name[], Role[]                          rung, tuned, library or ceiling
#     Style[], Repeat[]                       from 0: they choose colour and dashes
#     First[], Last[]                         its points
#     Note[]                                  what to write in place of a missing bar
#   point_count, X[]                          NaN for a series of one point that holds for every x
#   Y[], and for bars Ceiling[]               point_count values for each chart in turn; NaN is a gap
#   Margin[], and for bars Shown[]            likewise, for a ratio: its uncertainty, and its text
#
# Text from results files is only ever drawn, with `noenhanced` and through shown(): never evaluated, nor used
# as a format.

bars = PanelBars[panel]
is_log = x_kind eq 'log'
body_top = PanelTop[panel] + header_height
y(i) = Y[(chart - 1) * point_count + i]
ceiling(i) = Ceiling[(chart - 1) * point_count + i]
margin(i) = is_ratio(YName[chart]) ? Margin[(chart - 1) * point_count + i] : NaN
is_level(s) = !known(X[First[s]]) || (Role[s] eq 'ceiling' && First[s] == Last[s])
# A time's ceiling falls far below what small sizes reach, so it does not stretch the axis.
in_range(s) = Role[s] ne 'ceiling' || !is_time(YName[chart])

do for [chart = 1:chart_count] {
    unset label
    unset arrow
    unset logscale
    unset key
    unset grid
    unset xlabel
    unset ylabel
    set border 3 linecolor rgb faint_ink
    y_name = YName[chart]

    low = family_low
    high = family_high
    x_low = 1e300
    x_high = 0
    do for [s = 1:series_count] {
        do for [i = First[s]:Last[s]] {
            if (known(X[i])) { x_low = smaller(x_low, X[i]); x_high = larger(x_high, X[i]) }
            if (known(y(i)) && in_range(s)) { low = smaller(low, y(i)); high = larger(high, y(i)) }
            if (bars && !is_text) { if (known(ceiling(i))) { high = larger(high, ceiling(i)) } }
        }
    }
    if (high == 0) { low = 1; high = 1 }
    if (is_ratio(y_name) && !bars) { low = smaller(low, 1); high = larger(high, 1) }
    has_title = panel == 1 && chart == 1 && page_title ne ''

    if (is_text) {
        rows = bars ? series_count + 5 : larger(20, series_count + 2) + 7
        names_columns = smaller(name_length + (bars ? 2 : 8), text_columns / 2)
        set terminal dumb mono noenhanced size text_columns, rows + 2 * has_title
        set tmargin (bars ? 3 : 4) + 2 * has_title
        if (has_title) { set label page_title at character 0, rows noenhanced }
        set bmargin bars ? 0 : 3
        set lmargin bars ? names_columns : 9
        set rmargin bars ? 2 : names_columns + 2
        set label panel_title at character 0, rows - 2 noenhanced
        set label axis_title(y_name).(panel_subtitle eq '' ? '' : '; '.panel_subtitle) \
            at character 0, rows - 3 noenhanced
    } else {
        left = panel_left(panel) + (bars ? names_width + 20 : axis_width) + (chart - 1) * (axis_width + chart_width)
        right = left + chart_width + (bars ? axis_width - 40 : 0)
        set lmargin at screen screen_x(left)
        set rmargin at screen screen_x(right)
        set tmargin at screen screen_y(body_top)
        set bmargin at screen screen_y(body_top + body_height(panel))
        if (has_title) {
            set label shown(page_title) at screen screen_x(16), screen screen_y(26) \
                noenhanced font font_of(19, ' Bold') textcolor rgb ink
        }
        if (chart == 1) {
            set label shown(panel_title) at screen screen_x(panel_left(panel) + 16), screen screen_y(body_top - 44) \
                noenhanced font font_of(16, ' Bold') textcolor rgb ink
            set label shown(panel_subtitle) at screen screen_x(panel_left(panel) + 16), screen screen_y(body_top - 22) \
                noenhanced textcolor rgb faint_ink
        }
        set label shown(bars ? axis_title(y_name) : x_name) \
            at screen screen_x((left + right) / 2), \
               screen screen_y(body_top + body_height(panel) + (bars ? 18 : 46 + slant_height)) \
            center noenhanced textcolor rgb ink
    }

    if (bars) {
        # Lengths compare only from zero on a linear scale. Each bar carries its value, so there are no ticks.
        unset xtics
        unset ytics
        set border (is_text ? 0 : 2)
        set xrange [0:(is_ratio(y_name) ? 1.4 : 1.25) * high]
        set yrange [series_count + (is_text ? 1.001 : 0.5):(is_text ? 0.001 : 0.5)]
        do for [s = 1:series_count] {
            i = First[s]
            if (chart == 1 || is_text) {
                set label shown(Name[s]) at graph 0, first s right offset -1, 0 noenhanced textcolor rgb ink
            }
            has_ceiling = known(ceiling(i)) && !is_time(y_name) && !is_text
            end = known(y(i)) ? y(i) : 0
            if (has_ceiling) {
                set arrow from ceiling(i), s - 0.5 to ceiling(i), s + 0.5 nohead front \
                    linecolor rgb ceiling_colour linewidth 1.8 dashtype 2
                if (end > ceiling(i) - 0.14 * high) { end = larger(end, ceiling(i)) }
                if (!exists('named_ceiling')) {
                    named_ceiling = 1
                    set label 'ceiling '.figure(ceiling(i)) at first ceiling(i), graph 1 \
                        center offset 0, 0.7 textcolor rgb faint_ink
                }
            }
            value = !known(y(i)) ? shown(Note[s]) : is_ratio(y_name) ? Shown[(chart - 1) * point_count + i] : \
                value_text(y_name, y(i))
            set label value at end, s \
                offset is_text ? 2 : 0.7, 0 front noenhanced textcolor rgb (known(y(i)) ? ink : faint_ink)
        }
        undefine named_ceiling
        if (is_text) {
            array Share[2] = [0, 1]
            plot for [s = 1:series_count] Share using ($2 * y(First[s])):(s) with lines linetype 2
        } else {
            plot First using (0):1:(0):(y($2)):($1 - 0.36):($1 + 0.36):(colour(int($1))) \
                with boxxyerror fillstyle solid noborder linecolor rgb variable
        }
        continue
    }

    # A list of one tick, off the axis, clears the automatic ones; `add` then fills it.
    set xtics norotate center
    set ytics
    set tics out nomirror scale (is_text ? 0 : 0.6), 0 textcolor rgb ink
    if (is_log) {
        set logscale x
        x_first = floor(log(x_low) / log(2) + 1e-9)
        x_last = ceil(log(x_high) / log(2) - 1e-9)
        if (tick_count == 0) { x_low = 2. ** x_first; x_high = 2. ** x_last }
        x_margin = larger((x_high / x_low) ** 0.025, 1.001)
        set xrange [x_low / x_margin:x_high * x_margin]
    } else {
        x_margin = larger(0.02 * (x_high - x_low), 0.5)
        set xrange [x_low - x_margin:x_high + x_margin]
        if (x_kind ne 'date' && !is_text) { set xtics rotate by 45 right }
    }
    set xtics ('' (is_log ? x_low / 4 : x_low - 2 * x_margin))
    if (is_log) { set xtics enhanced } else { set xtics noenhanced }
    # A tick's label is a format to gnuplot, and a name may hold anything.
    do for [i = 1:tick_count] { tick = replaced(shown(TickLabel[i]), '%', '%%'); set xtics add (tick TickX[i]) }
    if (tick_count == 0 && is_log) {
        stride = ceil((x_last - x_first + 1) / (is_text ? (text_columns - names_columns - 10) / 6. : 12.))
        do for [power = x_first:x_last:stride] {
            tick = x_last <= 10 ? sprintf('%g', 2. ** power) : sprintf(is_text ? '2^%d' : '2^{%d}', power)
            set xtics add (tick 2. ** power)
        }
    }

    if (!is_log && high < 2 * low) {
        # Nights and hosts differ by a few percent, which a linear axis round them shows.
        y_margin = larger(0.1 * (high - low), 0.03 * high)
        step = floor(3 * log10((high - low + 2 * y_margin) / 5))
        while (step_value(step) < (high - low + 2 * y_margin) / 7) { step = step + 1 }
        y_first = floor((low - y_margin) / step_value(step))
        y_last = ceil((high + y_margin) / step_value(step))
        y_foot = y_first * step_value(step)
        y_top = y_last * step_value(step)
        set ytics ('' -1)
        do for [i = y_first:y_last] {
            tick = value_text(y_name, i * step_value(step))
            set ytics add (tick i * step_value(step))
        }
    } else {
        # The y axis ends on 1, 2 or 5 times a power of ten, and labels all of those only if it is short.
        set logscale y
        y_margin = 1.02 * (high / low) ** 0.015
        y_first = 3 * floor(log10(low)) + 3
        while (step_value(y_first) > low / y_margin) { y_first = y_first - 1 }
        y_last = y_first + 1
        while (step_value(y_last) < high * y_margin) { y_last = y_last + 1 }
        y_foot = step_value(y_first)
        y_top = step_value(y_last)
        set ytics ('' step_value(y_first - 1))
        stride = y_last - y_first <= 8 ? 1 : 3 * ceil((y_last - y_first) / 36.)
        do for [step = y_first:y_last] {
            tick = value_text(y_name, step_value(step))
            if (step % stride == 0) { set ytics add (tick step_value(step)) }
        }
    }
    set yrange [y_foot:y_top]

    do for [level = 1:level_count] {
        level_start = level == 1 ? x_low : LevelEnd[level - 1]
        level_end = known(LevelEnd[level]) ? LevelEnd[level] : x_high
        set label LevelName[level] at first sqrt(level_start * level_end), graph 1 \
            center offset 0, (is_text ? 0 : 0.5) noenhanced textcolor rgb ink
        if (level < level_count && !is_text) {
            set arrow from first level_end, graph 0 to first level_end, graph 1 nohead back \
                linecolor rgb ceiling_colour linewidth 1.3 dashtype 2
        }
    }

    if (is_text) {
        set xlabel x_name noenhanced
        do for [s = 1:series_count] {
            set label (Role[s] eq 'ceiling' ? '=' : letter(s)).'  '.Name[s] \
                at character text_columns - names_columns + 2, rows - 4 - s noenhanced
        }
        # Markers are labels, with `tuned` on top: gnuplot 5.4 can crash on plotting characters as points.
        do for [pass in '2 4 3'] for [s = 1:series_count] {
            if (layer(s) != pass + 0) { continue }
            do for [i = First[s]:Last[s]] {
                if (known(y(i))) { set label letter(s) at (is_level(s) ? x_high : X[i]), y(i) front }
            }
        }
        array Level[2] = [x_low, x_high]
        plot for [s = 1:series_count] X every ::First[s] - 1::Last[s] - 1 \
                using (X[$1]):(x_kind eq 'names' ? NaN : y($1)) with lines linetype (Role[s] eq 'ceiling' ? 7 : 0), \
            Level using 2:(low) with lines linetype -2, \
            for [s = 1:series_count] Level using 2:(is_level(s) ? y(First[s]) : NaN) \
                with lines linetype (Role[s] eq 'ceiling' ? 7 : 0)
        continue
    }

    set grid xtics ytics back linetype 1 linecolor rgb '#e6e6e6' linewidth 0.8
    set label shown(axis_title(y_name)) at screen screen_x(left - axis_width + 18), graph 0.5 \
        center rotate by 90 noenhanced textcolor rgb ink
    if (chart == chart_count) {
        set key at screen screen_x(right + 14), screen screen_y(body_top) left top Left reverse vertical \
            samplen 3 maxrows series_count noenhanced textcolor rgb ink spacing (format eq 'svg' ? 1 : 1.15)
    }
    do for [s = 1:series_count] {
        set style line s linecolor rgb colour(s) linewidth line_width(s) dashtype dashes(s) \
            pointtype (Role[s] eq 'ceiling' || is_level(s) ? -1 : marker(s)) pointsize marker_size(s)
        if (is_level(s) && known(y(First[s]))) {
            set arrow from graph 0, first y(First[s]) to graph 1, first y(First[s]) nohead linestyle s
        }
    }
    if (is_ratio(y_name)) {
        set arrow from graph 0, first 1 to graph 1, first 1 nohead back linecolor rgb ceiling_colour linewidth 1.3
        do for [s = 1:series_count] for [i = First[s]:Last[s]] {
            if (known(X[i] * margin(i))) {
                factor = 1 + margin(i) / y(i)
                set arrow from X[i], smaller(y(i) * factor, y_top) to X[i], larger(y(i) / factor, y_foot) \
                    nohead linecolor rgb colour(s) linewidth 1
            }
        }
    }
    set clip two
    set style data linespoints
    if (x_kind eq 'names') { set style data points }
    plot for [pass = 1:4] for [s = 1:series_count] X every ::First[s] - 1::Last[s] - 1 \
            using (X[$1]):(layer(s) == pass ? y($1) : NaN) linestyle s notitle, \
        for [s = 1:series_count] keyentry with linespoints linestyle s title shown(Name[s])
}

if (panel == panel_count && !is_text) {
    unset multiplot
    unset output
}
