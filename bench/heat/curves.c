/* A user's cooling curves, and what they say of the experiment: where the probes are, when the quench began,
 * how hot the cylinder was, and how long it cooled. An option may add to that, but not contradict it. */
#include "bench/heat/heat.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* As a share of the way from the start to the bath: how far thermocouples at one temperature may disagree. */
static const double SCATTER = 0.02;

static const char *heading_of(const Array *table, uint64_t column) {
    return column < table->headings.count ? table->headings.items[column] : "";
}

static bool starts_with(const char *heading, const char *prefix) {
    return strncasecmp(heading, prefix, strlen(prefix)) == 0;
}

/* Moves past `prefix` and the number after it, in which a spreadsheet may have put a decimal comma. */
static bool scan_millimetres(const char **text, const char *prefix, double *value) {
    if (!starts_with(*text, prefix) || !isdigit((unsigned char)(*text)[strlen(prefix)]))
        return false;
    *text += strlen(prefix);
    Label number = label_printf("%s", *text);
    char *mark = number.text + strspn(number.text, "0123456789"), *end;
    if (*mark == ',')
        *mark = '.';
    *value = strtod(number.text, &end);
    *text += end - number.text;
    return true;
}

/* From a heading such as r9_z112.5 or measured_r9_z112.5, which a unit may follow. */
static bool read_place(const char *heading, double *radius, double *height) {
    heading += starts_with(heading, "measured_") ? strlen("measured_") : 0;
    return scan_millimetres(&heading, "r", radius) && scan_millimetres(&heading, "_z", height);
}

bool curves_read_height(const char *heading, double *height) {
    return scan_millimetres(&heading, "h_z", height);
}

static bool is_time(const char *heading) {
    return starts_with(heading, "time") && !isalpha((unsigned char)heading[strlen("time")]);
}

bool curves_recognise(const Array *table) {
    bool any = false;
    for (uint64_t i = 0; i < table->headings.count; i++)
        any |= is_time(heading_of(table, i)) || read_place(heading_of(table, i), &(double){0}, &(double){0});
    return any;
}

/* Puts the time first, and leaves out the coefficients and fitted curves of an earlier inversion's output. */
static bool keep_measured(Array *table, Error *error) {
    uint64_t columns = table_columns(table), time = 0, count = 1, rows = table->shape.extent[0];
    for (uint64_t i = columns; i-- > 0;)
        time = is_time(heading_of(table, i)) ? i : time;
    uint64_t *kept = memory_new(columns, sizeof *kept);
    kept[0] = time;
    for (uint64_t i = 0; i < columns; i++)
        if (i != time && !starts_with(heading_of(table, i), "fitted_") &&
            !starts_with(heading_of(table, i), "h_z"))
            kept[count++] = i;
    Array measured = {TYPE_F64, .shape = {2, {rows, count}}};
    for (uint64_t i = 0; i < count; i++)
        words_add(&measured.headings, heading_of(table, kept[i]));
    if (array_allocate(&measured, error))
        for (uint64_t i = 0; i < rows * count; i++)
            ((double *)measured.data)[i] = table_cell(table, i / count, kept[i % count]);
    free(kept);
    array_free(table);
    *table = measured;
    return error_ok(error);
}

bool curves_arrange(Source *source, Error *error) {
    Array *curves = &source->arrays[0], *places = &source->arrays[1];
    if (!keep_measured(curves, error))
        return false;
    Text text = {0};
    uint64_t column = 1;
    for (double radius, height; read_place(heading_of(curves, column), &radius, &height); column++)
        text_append_item(&text, ",", label_printf("%.15g:%.15g", radius, height).text);
    if (text.length && column == table_columns(curves)) {
        *places = (Array){TYPE_BYTE, .shape = {1, {text.length + 1}}};
        if (array_allocate(places, error))
            memcpy(places->data, text.data, text.length + 1);
    }
    text_free(&text);
    return error_ok(error);
}

/* Whether the heading ends in one of the comma-separated `units`, after one of the `openers`. */
static bool has_unit(const char *heading, const char *openers, const char *units) {
    const char *last = NULL;
    for (const char *at = heading; *at; at++)
        last = strchr(openers, *at) ? at + 1 : last;
    return last && strcasestr(units, label_printf(",%.*s,", (int)strcspn(last, ")]"), last).text);
}

static bool check_units(const Array *curves, const char *name, Error *error) {
    for (uint64_t i = 0; i < table_columns(curves); i++)
        if (i == 0 ? has_unit(heading_of(curves, i), " _/([", ",ms,msec,us,µs,min,minutes,h,hours,")
                   : has_unit(heading_of(curves, i), "([", ",K,F,°F,degF,"))
            return error_set(error, ERROR_USAGE, "%s: convert the column '%s' to %s, and rename it", name,
                             heading_of(curves, i), i == 0 ? "seconds" : "degrees C");
    return true;
}

static bool check_times(const Array *curves, const char *name, Error *error) {
    for (uint64_t row = 1; row < curves->shape.extent[0]; row++)
        if (!(table_cell(curves, row, 0) > table_cell(curves, row - 1, 0)))
            return error_set(error, ERROR_USAGE,
                             "%s: the first column is the time in seconds, and must rise; %g follows %g",
                             name, table_cell(curves, row, 0), table_cell(curves, row - 1, 0));
    return true;
}

/* Between two rows. `row` moves on to the later one, so rising times cost one pass. */
static double reading_at(const Array *curves, double time, uint64_t column, uint64_t *row) {
    while (*row + 1 < curves->shape.extent[0] && table_cell(curves, *row, 0) < time)
        ++*row;
    if (*row == 0)
        return table_cell(curves, 0, column);
    double before = table_cell(curves, *row - 1, 0), early = table_cell(curves, *row - 1, column);
    return early + (time - before) / (table_cell(curves, *row, 0) - before) *
                       (table_cell(curves, *row, column) - early);
}

/* The quench begins at time 0. A log that begins later, with one temperature throughout, begins with the
 * quench; any other needs --start. */
static bool fit_start(Setting settings[], const Array *curves, const char *name, Error *error) {
    double first = fmax(table_cell(curves, 0, 0), 0), bath = settings[HEAT_BATH].real;
    double low = INFINITY, high = -INFINITY, mean = 0;
    for (uint64_t column = 1, row = 0; column < table_columns(curves); column++) {
        double reading = reading_at(curves, first, column, &row);
        low = fmin(low, reading);
        high = fmax(high, reading);
        mean += (reading - mean) / (double)column;
    }
    Setting *start = &settings[HEAT_START];
    double scatter = fmax(SCATTER * fabs(mean - bath), 1);
    bool is_uniform = high - low <= scatter;
    if (!start->is_explicit) {
        start->real = mean;
        settings[HEAT_ORIGIN].real = first;
        return is_uniform ||
               error_set(
                   error, ERROR_USAGE,
                   "%s: at %g s the probes read from %g to %g C; give the temperature at time 0 with --start",
                   name, first, low, high);
    }
    bool agrees = start->real >= low - scatter / 4 && start->real <= high + scatter / 4;
    bool has_cooled_since = first > 0 && (start->real > bath ? start->real > low : start->real < high);
    settings[HEAT_ORIGIN].real = agrees && is_uniform ? first : 0;
    return agrees || has_cooled_since ||
           error_set(error, ERROR_USAGE, "%s starts at %g C, and --start says %g; drop --start", name, mean,
                     start->real);
}

/* The model only ever nears the bath. */
static bool check_bath(const Setting settings[], const Array *curves, const char *name, Error *error) {
    double bath = settings[HEAT_BATH].real, excess = settings[HEAT_START].real - bath;
    for (uint64_t column = 1; column < table_columns(curves); column++) {
        double last = table_cell(curves, curves->shape.extent[0] - 1, column);
        if ((excess < 0 ? last - bath : bath - last) > fmax(SCATTER * fabs(excess), 1))
            return error_set(error, ERROR_USAGE,
                             "%s goes from %g to %g C, past a bath at %g; give its temperature with --bath",
                             name, settings[HEAT_START].real, last, bath);
    }
    return true;
}

static bool fit_steps(Setting settings[], const Array *curves, const char *name, Error *error) {
    Setting *steps = &settings[HEAT_STEPS];
    double last = table_cell(curves, curves->shape.extent[0] - 1, 0);
    /* The times may have been rounded to f32. */
    double covered =
        floor((last - settings[HEAT_ORIGIN].real) / settings[HEAT_STEP].real * (1 + 0x1p-23) + 1e-3);
    if (steps->is_explicit ? (double)steps->number > covered : covered < 1 || covered > MOST_STEPS)
        return error_set(error, ERROR_USAGE,
                         "%s ends at %g s, after %.0f steps; give --steps from 1 to %.0f, or another --step",
                         name, last, covered, fmin(covered, MOST_STEPS));
    steps->given = steps->is_explicit;
    steps->number = steps->is_explicit ? steps->number : (uint64_t)covered;
    return true;
}

static bool check_places(const Cylinder *cylinder, bool are_given, const Array *curves, const char *name,
                         Error *error) {
    if (table_columns(curves) != cylinder->probes + 1)
        return error_set(
            error, ERROR_USAGE,
            "%s has %" PRIu64
            " curves after its times, and there are %u probes; give each one's place with --probes",
            name, table_columns(curves) - 1, cylinder->probes);
    for (uint32_t i = 0; i < cylinder->probes; i++) {
        const char *heading = heading_of(curves, i + 1);
        double radius, height, own_radius = 1e3 * cylinder->probe_radii[i],
                               own_height = 1e3 * cylinder->probe_heights[i];
        if (!read_place(heading, &radius, &height) ||
            (heat_same_place(radius, own_radius) && heat_same_place(height, own_height)))
            continue;
        return are_given ? error_set(error, ERROR_USAGE,
                                     "%s has the column '%s', and --probes puts it at %g:%g; drop --probes, "
                                     "or rename the column",
                                     name, heading, own_radius, own_height)
                         : error_set(error, ERROR_USAGE,
                                     "%s names a place for only some curves, such as '%s'; name them all, or "
                                     "give --probes",
                                     name, heading);
    }
    return true;
}

bool curves_fit_settings(Problem *problem, const char *name, Error *error) {
    const Array *curves = &problem->source->arrays[0];
    Setting *settings = problem->settings, *probes = &settings[HEAT_PROBES];
    if (table_columns(curves) < 2)
        return error_set(error, ERROR_USAGE,
                         "%s has one column; --op=invert takes times, then a column for each probe", name);
    if (!probes->given)
        probes->text = problem->source->arrays[1].data;
    Cylinder cylinder;
    return check_units(curves, name, error) && check_times(curves, name, error) &&
           fit_start(settings, curves, name, error) && fit_steps(settings, curves, name, error) &&
           check_bath(settings, curves, name, error) && cylinder_read(problem, &cylinder, error) &&
           check_places(&cylinder, probes->given, curves, name, error);
}

void curves_resample(const Problem *problem, float *readings) {
    Cylinder cylinder = cylinder_of(problem);
    const Array *curves = &problem->source->arrays[0];
    double first = table_cell(curves, 0, 0);
    for (uint64_t sample = 0, row = 0; sample < cylinder.samples; sample++) {
        double time = problem->settings[HEAT_ORIGIN].real + cylinder_time(&cylinder, (uint32_t)sample + 1);
        for (uint32_t probe = 0; probe < cylinder.probes; probe++) {
            double reading = reading_at(curves, time, probe + 1, &row);
            /* Before their first row, curves run from the start. */
            *readings++ =
                (float)(time < first ? cylinder.start + time / first * (reading - cylinder.start) : reading);
        }
    }
}
