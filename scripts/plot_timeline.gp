# Draws a node check's timeline. `gpubench plot` sets these first:
#   format, text_columns   svg, png, pdf or text; the width of text
#   count, names, model    how many devices there are, the name of each, and their model
#   heading                the user's title, or nothing
#   longest                the last point's time, in seconds
#   panels                 the columns of $points to draw
#   $points                a block for each device: seconds, GFLOP/s, MHz, degrees, watts, and then 1 or 0 for whether
#                          it was at its power limit, was slowed by heat or a brake, and has given a wrong result

set encoding utf8
is_text = format eq 'text'
rows = words(panels)
height = 70 + 190 * rows + (rows == 1 && count > 8 ? 130 : 0)
if (format eq 'svg') { set terminal svg size 960, height dynamic noenhanced font 'sans-serif,13' background 'white' }
if (format eq 'png') { set terminal pngcairo size 960, height noenhanced font 'Sans,10' background 'white' }
if (format eq 'pdf') { set terminal pdfcairo size 10, height / 96. noenhanced font 'Sans,10' background 'white' }
if (is_text) { set terminal dumb mono noenhanced size text_columns, 14 + (count > 2 ? count / 2 : 0) }

array titles[5] = ['', 'GFLOP/s', 'clock, MHz', 'temperature, C', 'power, W']
colours = '#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #8c564b #555555 #999933'
dash(line) = line > 8 ? 2 : 1
scale = longest > 18000 ? 3600. : longest > 300 ? 60. : 1.
set xrange [0:(longest > 0 ? longest / scale : 1)]
set format y '%.0f'
set border 3
set tics nomirror
if (!is_text) {
    set grid lc rgb '#dddddd' lt 1
    set multiplot title (heading ne '' ? heading : 'Burn-in of '.model)
    set lmargin at screen 0.1
    set rmargin at screen 0.74
}

do for [panel = 1:rows] {
    quantity = word(panels, panel) + 0
    if (!is_text) {
        set tmargin at screen 1 - (45. + 190 * (panel - 1)) / height
        set bmargin at screen 1 - (13. + 190 * panel) / height
    }
    stats [*:*][*:*] $points using quantity nooutput
    set yrange [0:(STATS_max > 0 ? 1.1 * STATS_max : 1)]
    set format y (STATS_max < 10 ? '%.1f' : '%.0f')
    if (is_text) { set title titles[quantity] } else { set ylabel titles[quantity] }
    set xlabel (panel < rows ? '' : scale == 1 ? 'seconds' : scale == 60 ? 'minutes' : 'hours')
    if (is_text) { set key below } else { set key at screen 0.745, graph 1 left top Left reverse }

    # The rate's panel marks wrong results, and the clock's marks what held it down.
    marks = ''
    do for [flag = 6:8] {
        stats [*:*][*:*] $points using flag nooutput
        if (STATS_max > 0 && quantity == (flag == 8 ? 2 : 3)) {
            marks = marks.sprintf(', $points using ($1 / scale):($%d > 0 ? $%d : NaN) with points %s', flag, quantity, \
                flag == 6 ? 'pt 7 ps 0.4 lc rgb "#555555" title "at the power limit"' : \
                flag == 7 ? 'pt 9 lc rgb "#d55e00" title "slowed by heat or a brake"' : \
                            'pt 2 lw 2 lc rgb "#d00000" title "has given a wrong result"')
        }
    }
    eval 'plot for [i = 1:count] $points index i - 1 using ($1 / scale):(column(quantity)) with lines lw 2 '. \
         'lc rgb word(colours, (i - 1) % 8 + 1) dt dash(i) title (panel == 1 ? names[i] : "")'.marks
}
if (!is_text) { unset multiplot }
