/* Heat's files: a table of coefficients or measured curves in, and curves or a fit out. */
#include "bench/heat/heat.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double control_height(const Cylinder *cylinder, uint32_t index) {
    return cylinder->heights > 1 ? cylinder->length * index / (cylinder->heights - 1) : cylinder->length / 2;
}

bool heat_load(Source *source, Error *error) {
    const char *path = source->paths.items[0];
    Array read = {0}, *array = &source->arrays[0];
    if (array_read(path, source->column, &read, error) &&
        (read.is_complex || read.shape.rank > 2 || read.shape.extent[0] < 2))
        error_set(error, ERROR_USAGE, "%s is no table of real numbers with at least two rows",
                  file_name(path));
    if (error_ok(error))
        array_convert(&read, TYPE_F64, array, error);
    array->headings = read.headings;
    read.headings = (Words){0};
    array_free(&read);
    for (uint64_t i = 0; error_ok(error) && i < array_values(array); i++)
        if (!(fabs(((const double *)array->data)[i]) <= 1e12))
            error_set(error, ERROR_USAGE, "%s holds %g in row %" PRIu64 " of its numbers", file_name(path),
                      ((const double *)array->data)[i], i / table_columns(array) + 1);
    source->type = TYPE_F32;
    return error_ok(error) && (!curves_recognise(array) || curves_arrange(source, error));
}

/* The model's control heights are evenly spaced from the bottom up. */
static bool check_heights(const Problem *problem, const Array *table, const char *name, Error *error) {
    Cylinder cylinder;
    if (!cylinder_read(problem, &cylinder, error))
        return false;
    for (uint32_t i = 0; i < table->headings.count; i++) {
        double height, own = 1e3 * control_height(&cylinder, i);
        if (curves_read_height(table->headings.items[i], &height) && !heat_same_place(height, own))
            return error_set(error, ERROR_USAGE,
                             "%s has the column '%s' where the control height is %g mm; heights are evenly "
                             "spaced along --length",
                             name, table->headings.items[i], own);
    }
    return true;
}

static bool fit_to_table(Problem *problem, const char *name, Error *error) {
    const Array *table = &problem->source->arrays[0];
    Setting *settings = problem->settings;
    if (curves_recognise(table))
        return error_set(error, ERROR_USAGE,
                         "%s has times or probes among its columns, and a table of coefficients has neither; "
                         "for measured curves add --op=invert",
                         name);
    if ((settings[HEAT_HEIGHTS].is_explicit && settings[HEAT_HEIGHTS].number != table_columns(table)) ||
        (settings[HEAT_TIMES].is_explicit && settings[HEAT_TIMES].number != table->shape.extent[0]))
        return error_set(
            error, ERROR_USAGE,
            "the table's rows and columns are the control times and heights; drop --times and --heights");
    if (table->shape.extent[0] > MOST_TIMES || table_columns(table) > MOST_HEIGHTS)
        return error_set(
            error, ERROR_USAGE,
            "%s is %s, and a table of coefficients is at most %dx%d; for measured curves add --op=invert",
            name, label_shape(table->shape).text, MOST_TIMES, MOST_HEIGHTS);
    settings[HEAT_TIMES].number = table->shape.extent[0];
    settings[HEAT_HEIGHTS].number = table_columns(table);
    settings[HEAT_H_MAX].real = 0;
    for (uint64_t i = 0; i < array_values(table); i++) {
        if (table_cell(table, 0, i) < 0)
            return error_set(error, ERROR_USAGE, "%s holds a coefficient of %g; none can be negative", name,
                             table_cell(table, 0, i));
        settings[HEAT_H_MAX].real = fmax(settings[HEAT_H_MAX].real, table_cell(table, 0, i));
    }
    return check_heights(problem, table, name, error);
}

bool heat_fit_settings(Problem *problem, Error *error) {
    const Source *source = problem->source;
    if (problem->settings[HEAT_H].given)
        return error_set(error, ERROR_USAGE, "--h chooses generated input; drop it or --input");
    return (heat_inverts(problem) ? curves_fit_settings
                                  : fit_to_table)(problem, file_name(source->paths.items[0]), error);
}

bool heat_take_input(Problem *problem, Error *error) {
    const Array *array = &problem->source->arrays[0];
    float *data = problem_new_input(problem, 0, error);
    if (data && heat_inverts(problem))
        curves_resample(problem, data);
    for (uint64_t i = 0; data && !heat_inverts(problem) && i < problem->inputs[0].bytes / sizeof *data; i++)
        data[i] = (float)table_cell(array, 0, i % array_values(array));
    return data;
}

static void name_probes(const Cylinder *cylinder, const char *prefix, Words *headings) {
    for (uint32_t i = 0; i < cylinder->probes; i++)
        words_add(headings, label_printf("%sr%g_z%g", prefix, 1e3 * cylinder->probe_radii[i],
                                         1e3 * cylinder->probe_heights[i])
                                .text);
}

/* Each cooling is rows of the time and every probe, which --op=invert reads. */
static void list_curves(const Cylinder *cylinder, uint64_t coolings, const float *readings, float *cell) {
    for (uint64_t cooling = 0; cooling < coolings; cooling++) {
        for (uint32_t sample = 0; sample <= cylinder->samples; sample++) {
            *cell++ = (float)cylinder_time(cylinder, sample);
            for (uint32_t probe = 0; probe < cylinder->probes; probe++)
                *cell++ = sample ? *readings++ : (float)cylinder->start;
        }
    }
}

/* A computed value, without the digits that mean nothing. */
static double rounded(double value) {
    return round(value * 1e4) / 1e4;
}

/* For each row of `measured`: its time, the coefficient at each control height, its readings as they are, and
 * the fitted ones. Before the quench no heat crosses the surface. */
static void list_fit(const Problem *problem, const float *table, const Array *measured, Array *fit) {
    Cylinder fine = cylinder_of(problem);
    fine.samples = fine.steps;
    uint32_t probes = fine.probes;
    double *fitted = memory_new((fine.steps + (size_t)1) * probes, sizeof *fitted), *cell = fit->data;
    for (uint32_t i = 0; i < probes; i++)
        fitted[i] = fine.start;
    heat_reference(&fine, table, fitted + probes, NULL);
    for (uint64_t row = 0; row < fit->shape.extent[0]; row++) {
        double time = *cell++ = table_cell(measured, row, 0);
        double steps = (time - problem->settings[HEAT_ORIGIN].real) / fine.step;
        uint32_t step = (uint32_t)fmin(fmax(steps, 0), fine.steps - 1);
        for (uint32_t i = 0; i < fine.heights; i++)
            *cell++ = steps < 0
                          ? 0
                          : rounded(heat_coefficient(&fine, table, (uint32_t)fmin(round(steps), fine.steps),
                                                     control_height(&fine, i)));
        for (uint32_t i = 0; i < probes; i++)
            *cell++ = table_cell(measured, row, i + 1);
        for (const double *at = fitted + (size_t)step * probes, *end = at + probes; at < end; at++)
            *cell++ = rounded(*at + (fmax(steps, 0) - step) * (at[probes] - *at));
    }
    free(fitted);
}

/* --steps may end the model before the curves. */
static uint64_t rows_covered(const Problem *problem, const Cylinder *cylinder, const Array *measured) {
    uint64_t rows = measured->shape.extent[0];
    double end = problem->settings[HEAT_ORIGIN].real + (cylinder->steps + 1) * cylinder->step;
    while (rows > 1 && table_cell(measured, rows - 1, 0) >= end - 1e-3 * cylinder->step)
        rows--;
    return rows;
}

static bool save_fit(const Problem *problem, const float *table, const Array *measured, const char *path,
                     Error *error) {
    Cylinder cylinder = cylinder_of(problem);
    Words headings = {0};
    words_add(&headings, "time");
    for (uint32_t i = 0; i < cylinder.heights; i++)
        words_add(&headings, label_printf("h_z%g", 1e3 * control_height(&cylinder, i)).text);
    name_probes(&cylinder, "measured_", &headings);
    name_probes(&cylinder, "fitted_", &headings);
    Array fit = {TYPE_F64, .shape = {2, {rows_covered(problem, &cylinder, measured), headings.count}}},
          narrow = {0};
    if (array_allocate(&fit, error)) {
        list_fit(problem, table, measured, &fit);
        /* Generated readings are f32, and would print with twice the digits that they have. */
        if (problem->source || array_convert(&fit, TYPE_F32, &narrow, error))
            array_write_table(path, problem->source ? &fit : &narrow, &headings, error);
    }
    array_free(&fit);
    array_free(&narrow);
    words_free(&headings);
    return error_ok(error);
}

bool heat_save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    bool inverts = heat_inverts(problem);
    if (inverts && problem->source)
        return save_fit(problem, outputs[0], &problem->source->arrays[0], path, error);
    Cylinder cylinder = cylinder_of(problem);
    uint64_t coolings = inverts ? 1 : problem->elements;
    Array curves = {TYPE_F32, .shape = {2, {cylinder.samples + 1, cylinder.probes + 1}}}, wide = {0};
    if (coolings > 1)
        curves.shape = (Shape){3, {coolings, cylinder.samples + 1, cylinder.probes + 1}};
    words_add(&curves.headings, "time");
    name_probes(&cylinder, "", &curves.headings);
    if (array_allocate(&curves, error)) {
        list_curves(&cylinder, coolings, inverts ? problem->inputs[0].data : outputs[0], curves.data);
        if (!inverts)
            array_write_table(path, &curves, &curves.headings, error);
        else if (array_convert(&curves, TYPE_F64, &wide, error))
            save_fit(problem, outputs[0], &wide, path, error);
    }
    array_free(&curves);
    array_free(&wide);
    return error_ok(error);
}
