# Opens the page and defines the look of gpubench's plots. plot.gp and `gpubench plot` run this once, and then
# plot_panel.gp for each panel. They first set:
#
#   format          svg, png, pdf or text
#   text_columns    the width of text
#   panel_count, PanelSeries[], PanelBars[]   each panel's number of series, and whether it shows bars
#   name_length     characters in the longest name of a series
#   most_charts     charts in the widest panel
#   page_title      a heading, or ''
#   against         the row that speed-ups are over
#   is_grid         whether the panels stand side by side, as small multiples
#   is_wide         whether each has one chart of twice the width, for dates or names
#   slant_length    characters in the longest slanted name on an x axis, or 0

is_text = format eq 'text'
larger(a, b) = a > b ? a : b
smaller(a, b) = a < b ? a : b
known(value) = value == value
cycle(number, count) = number % count + 1

# Lengths are in the pixels of an SVG, from the top left corner.
chart_width = is_wide ? 800. : 400.
chart_height = is_grid ? 240. : 320.
axis_width = 92.
title_height = page_title eq '' ? 0. : 44.
header_height = 66.
slant_height = slant_length > 0 ? 5.5 * slant_length : 0.
footer_height = 66. + slant_height
row_height = 21.
bar_height = 25.
names_width = 7.6 * smaller(name_length, 30) + 6.5 * larger(name_length - 30, 0) + 12
body_height(p) = PanelBars[p] ? bar_height * PanelSeries[p] : \
    larger(chart_height, row_height * PanelSeries[p])
panel_width = larger(most_charts * (axis_width + chart_width) + names_width + 70, 620)
page_columns = !is_grid ? 1 : smaller(panel_count, panel_count > 8 && panel_width < 800 ? 3 : 2)
panel_left(p) = (p - 1) % page_columns * panel_width
array PanelTop[panel_count]
page_height = title_height
do for [p = 1:panel_count] {
    PanelTop[p] = (p - 1) % page_columns == 0 ? page_height : PanelTop[p - 1]
    page_height = larger(page_height, PanelTop[p] + header_height + body_height(p) + footer_height)
}
page_width = larger(page_columns * panel_width, 11.5 * strlen(page_title) + 32)
screen_x(pixels) = pixels / page_width
screen_y(pixels) = 1 - pixels / page_height

# Colours are from Paul Tol's and Okabe and Ito's palettes for colour-blind readers. Markers repeat at another
# interval than colours do. `tuned` is thick and vermilion; libraries are black with large open markers.
array RungColours[9] = [0x332288, 0x56b4e9, 0x117733, 0xddaa33, 0xaa4499, \
                        0x44aa99, 0x882255, 0x999933, 0xcc6677]
array RungMarkers[10] = [5, 9, 13, 11, 2, 15, 1, 3, 8, 6]
array LibraryMarkers[5] = [4, 12, 10, 14, 6]
array TunedMarkers[5] = [7, 5, 9, 13, 11]
ink = '#222222'
faint_ink = '#666666'
ceiling_colour = 0x808080
colour(s) = Role[s] eq 'tuned' ? 0xd55e00 : Role[s] eq 'ceiling' ? ceiling_colour : \
    Role[s] eq 'library' ? 0x000000 : RungColours[cycle(Style[s], 9)]
marker(s) = Role[s] eq 'tuned' ? TunedMarkers[cycle(Repeat[s], 5)] : \
    Role[s] eq 'library' ? LibraryMarkers[cycle(Style[s] + Repeat[s], 5)] : \
    RungMarkers[cycle(Style[s] + Repeat[s] / 5, 10)]
line_width(s) = Role[s] eq 'tuned' ? 3.2 : Role[s] eq 'ceiling' ? 1.8 : 1.3
marker_size(s) = marker_scale * (Role[s] eq 'library' ? 1.25 : Role[s] eq 'tuned' ? 1 : 0.85)
dashes(s) = Role[s] eq 'ceiling' ? 2 + Repeat[s] % 4 : cycle(Repeat[s], 5)
layer(s) = Role[s] eq 'ceiling' ? 1 : Role[s] eq 'rung' ? 2 : Role[s] eq 'tuned' ? 3 : 4
letters = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSUVWXYZ123456789'
letter(s) = Role[s] eq 'tuned' && Repeat[s] == 0 ? 'T' : letters[cycle(s - 1, 60):cycle(s - 1, 60)]

# gnuplot's SVG escapes < and &, but lets &#x through as a character's code, and ]]>, which XML forbids.
replaced(text, old, new) = strstrt(text, old) == 0 ? text : text[1:strstrt(text, old) - 1].new. \
    replaced(text[strstrt(text, old) + strlen(old):], old, new)
shown(text) = format eq 'svg' ? replaced(replaced(text, '&#', '&#x26;#'), ']]>', ']]&#x3e;') : text

is_time(name) = strstrt(name, '_ns') > 0
figure(value) = sprintf(value >= 99.95 && value < 1e7 ? '%.0f' : '%.3g', value)
time_text(ns) = ns < 999.5 ? figure(ns).' ns' : ns < 999.5e3 ? figure(ns / 1e3).(is_text ? ' us' : ' µs') : \
    ns < 999.5e6 ? figure(ns / 1e6).' ms' : figure(ns / 1e9).' s'
is_ratio(name) = name eq 'against' || name eq 'step'
value_text(name, value) = is_time(name) ? time_text(value) : figure(value).(is_ratio(name) ? 'x' : '')
axis_title(name) = name eq 'median_ns' ? 'time (median)' : name eq 'of_peak' ? 'share of the ceiling' : \
    name eq 'against' ? 'speed-up over '.against : name eq 'step' ? 'gain over the rung below' : \
    name eq 'rate' || name eq 'ceiling' ? \
        (name eq 'rate' ? 'throughput' : name).(rate_unit eq '' ? '' : ' ('.rate_unit.')') : \
    is_time(name) ? 'time ('.name[1:strlen(name) - 3].')' : name
# The steps of a log axis: 0 is 1, 1 is 2, 2 is 5, 3 is 10.
step_value(step) = 10. ** floor(step / 3.) * word('1 2 5', step - 3 * floor(step / 3.) + 1)

family = format eq 'svg' ? 'sans-serif' : 'Sans'
font_of(size, weight) = sprintf('%s%s,%d', family, weight, size)
marker_scale = 1
if (format eq 'svg') {
    marker_scale = 0.8
    set terminal svg size page_width, page_height dynamic enhanced font font_of(13, '') background 'white'
}
if (format eq 'png') {
    # cairo draws at most 32767 pixels a side.
    zoom = smaller(1.5, 32000 / page_height)
    marker_scale = 0.95 * zoom
    set terminal pngcairo size ceil(zoom * page_width), ceil(zoom * page_height) enhanced \
        font font_of(13, '') fontscale 0.72 * zoom linewidth zoom dashlength 0.6 background 'white'
}
if (format eq 'pdf') {
    marker_scale = 0.65
    set terminal pdfcairo size page_width / 96, page_height / 96 enhanced font font_of(13, '') \
        fontscale 0.54 linewidth 1.3 background 'white'
}
if (!is_text) {
    set multiplot
}
