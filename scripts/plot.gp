# Plots time and throughput against size from a results file, with nothing but gnuplot 5.4 or later:
#
#     gnuplot -c scripts/plot.gp results.csv results.svg      (or .png or .pdf; leave it out for text)
#
# It takes the file as gpubench wrote it. `gpubench plot` draws with the same two scripts, and adds filters,
# other axes, several files and files saved by spreadsheets.

if (ARGC < 1 || ARGC > 2) {
    print 'usage: gnuplot -c plot.gp RESULTS.csv [OUTPUT.svg|png|pdf]'
    exit status 2
}
set encoding utf8
format = ARGC == 1 ? 'text' : ARG2[strlen(ARG2) - 2:]
if (ARGC == 2 && format ne 'svg' && format ne 'png' && format ne 'pdf') {
    print 'the output must end in .svg, .png or .pdf'
    exit status 2
}
# gnuplot would run a name that starts with < or | as a command.
as_path(name) = name[1:1] eq '/' ? name : './'.name
folder = ARG0[1:strlen(ARG0) - strlen('plot.gp')]

set datafile separator comma
set datafile columnheaders
set datafile commentschars ''
stats as_path(ARG1) using (0) nooutput
row_count = STATS_records
do for [name in 'Title Host Variant Detail Unit Library Status Size Time Rate Peak'] {
    eval 'array Row'.name.'[row_count]'
}
text(name) = (cell = strcol(name), cell[1:1] eq "'" ? cell[2:] : cell)
number(name) = strcol(name) eq '' ? NaN : column(name) > 0 ? column(name) : NaN
setting(name) = text(name) eq '' ? '' : ' '.name.'='.text(name)
r = 0
stats as_path(ARG1) using (r = r + 1, \
    RowTitle[r] = text('workload').' on '.text('backend').': '.text('device'), RowHost[r] = text('host'), \
    RowVariant[r] = text('variant'), RowUnit[r] = text('unit'), RowLibrary[r] = text('library'), \
    RowDetail[r] = text('type').setting('device_index').setting('threads').setting('block'). \
        setting('pipeline').setting('cache').(text('params') eq '' ? '' : ' '.text('params')), \
    RowStatus[r] = text('status'), RowSize[r] = number('elements'), RowTime[r] = number('median_ns'), \
    RowRate[r] = number('rate'), RowPeak[r] = number('ceiling'), 0) nooutput
set datafile nocolumnheaders

# Each panel, series and variant is known by its first row.
array PanelRow[row_count]
array SeriesRow[row_count]
array VariantRow[row_count]
array PanelOf[row_count]
array SeriesOf[row_count]
array PanelSeries[row_count]
array PanelBars[row_count]
array PanelDetailed[row_count]
panel_count = all_series = variant_count = 0
same_panel(a, b) = RowTitle[a] eq RowTitle[b] && RowHost[a] eq RowHost[b]
same_variant(a, b) = RowVariant[a] eq RowVariant[b]
same_series(a, b) = PanelOf[a] == PanelOf[b] && same_variant(a, b) && RowDetail[a] eq RowDetail[b]
variant_of(r) = int(sum [k = 1:variant_count] same_variant(r, VariantRow[k]) * k)
role_of(r) = RowVariant[r] eq 'tuned' ? 'tuned' : \
    (sum [j = 1:row_count] (same_variant(r, j) && RowLibrary[j] ne '')) > 0 ? 'library' : 'rung'
array VariantRole[row_count]
do for [r = 1:row_count] {
    PanelOf[r] = SeriesOf[r] = 0
    if (!(RowSize[r] > 0)) { continue }
    p = int(sum [k = 1:panel_count] same_panel(r, PanelRow[k]) * k)
    if (p == 0) {
        p = panel_count = panel_count + 1
        PanelRow[p] = r; PanelSeries[p] = 1; PanelBars[p] = 1; PanelDetailed[p] = 0
    }
    PanelOf[r] = p
    if (RowSize[r] != RowSize[PanelRow[p]]) { PanelBars[p] = 0 }
    if (RowDetail[r] ne RowDetail[PanelRow[p]]) { PanelDetailed[p] = 1 }
    SeriesOf[r] = int(sum [k = 1:all_series] same_series(r, SeriesRow[k]) * k)
    if (SeriesOf[r] == 0) {
        all_series = all_series + 1
        SeriesOf[r] = all_series; SeriesRow[all_series] = r; PanelSeries[p] = PanelSeries[p] + 1
    }
    if (variant_of(r) == 0) {
        variant_count = variant_count + 1
        VariantRow[variant_count] = r; VariantRole[variant_count] = role_of(r)
    }
}
if (panel_count == 0) {
    print 'nothing to plot: no row has a size'
    exit status 2
}

name_of(r) = RowVariant[r].(VariantRole[variant_of(r)] eq 'library' ? ' (library)' : ''). \
    (PanelDetailed[PanelOf[r]] ? ', '.RowDetail[r] : '')
name_length = strlen('highest ceiling')
do for [k = 1:all_series] {
    if (strlen(name_of(SeriesRow[k])) > name_length) { name_length = strlen(name_of(SeriesRow[k])) }
}
# Bars carry their own ceilings, in place of a series.
do for [p = 1:panel_count] { PanelSeries[p] = PanelSeries[p] - PanelBars[p] }
most_charts = chart_count = 2
array YName[2] = ['median_ns', 'rate']
x_name = 'size'
tick_count = 0
level_count = 0
text_columns = 100
x_kind = 'log'
page_title = against = ''
is_grid = is_wide = slant_length = family_high = 0
family_low = 1e300
if (ARGC == 2) { set output as_path(ARG2) }
load folder.'plot_page.gp'

do for [panel = 1:panel_count] {
    r = PanelRow[panel]
    panel_title = RowTitle[r]
    panel_subtitle = (PanelDetailed[panel] ? '' : RowDetail[r].' ').'host='.RowHost[r]
    rate_unit = ''
    series_count = PanelSeries[panel]
    do for [name in 'Name Role Style Repeat First Last Note'] { eval 'array '.name.'[series_count]' }

    # The panel's rows, by rising size.
    array Order[row_count]
    count = 0
    do for [r = 1:row_count] {
        if (PanelOf[r] != panel) { continue }
        i = count = count + 1
        while (i > 1 ? RowSize[Order[i - 1]] > RowSize[r] : 0) { Order[i] = Order[i - 1]; i = i - 1 }
        Order[i] = r
        if (RowUnit[r] ne '') { rate_unit = RowUnit[r] }
    }
    point_count = 2 * count
    array X[point_count]
    array Y[2 * point_count]
    array Ceiling[2 * point_count]
    do for [i = 1:point_count] { X[i] = NaN }

    s = i = 0
    do for [k = 1:all_series] {
        first = SeriesRow[k]
        if (PanelOf[first] != panel) { continue }
        s = s + 1
        v = variant_of(first)
        Name[s] = name_of(first); Role[s] = VariantRole[v]; Note[s] = RowStatus[first]; First[s] = i + 1
        Style[s] = int(sum [j = 1:v - 1] VariantRole[j] eq Role[s])
        Repeat[s] = int(sum [j = 1:k - 1] \
            (PanelOf[SeriesRow[j]] == panel && same_variant(SeriesRow[j], first)))
        do for [j = 1:count] {
            r = Order[j]
            if (SeriesOf[r] != k) { continue }
            i = i + 1
            X[i] = RowSize[r]; Y[i] = RowTime[r]; Y[point_count + i] = RowRate[r]
            Ceiling[i] = NaN; Ceiling[point_count + i] = RowPeak[r]
        }
        Last[s] = i
    }

    if (!PanelBars[panel]) {
        s = series_count
        Name[s] = PanelDetailed[panel] ? 'highest ceiling' : 'ceiling'
        Role[s] = 'ceiling'; Style[s] = Repeat[s] = 0; First[s] = Last[s] = i + 1
        Y[i + 1] = Y[point_count + i + 1] = NaN
        do for [j = 1:count] {
            r = Order[j]
            if (!known(RowPeak[r] * RowRate[r])) { continue }
            if (i < First[s] || X[i] != RowSize[r]) { i = i + 1; Y[point_count + i] = 0 }
            if (RowPeak[r] > Y[point_count + i]) {
                X[i] = RowSize[r]; Y[point_count + i] = RowPeak[r]
                Y[i] = RowTime[r] * RowRate[r] / RowPeak[r]
            }
            Last[s] = i
        }
    }
    load folder.'plot_panel.gp'
}
