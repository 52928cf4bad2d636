#include "bench/mistakes.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Fewer runs than this are evenly spaced too easily by chance. */
enum { LEAST_RUNS = 3 };

/* A float's poison is a NaN, which comes through arithmetic unchanged. */
static const char UNWRITTEN[] = "; never written, or computed from memory that was never written";

static uint64_t next_regular(const Indices *set) {
    return set->first + set->count / set->run * set->period + set->count % set->run;
}

static void indices_add(Indices *set, uint64_t index) {
    if (!set->count)
        *set = (Indices){.first = index, .run = 1};
    else if (set->period)
        set->is_irregular |= index != next_regular(set);
    else if (index == set->last + 1)
        set->run++;
    else
        set->period = index - set->first;
    set->last = index;
    set->count++;
}

/* The lines, of a matrix's rows or columns, with at least `least` wrong elements. */
static Indices lines_with(const uint64_t counts[], uint64_t extent, uint64_t least) {
    Indices set = {0};
    for (uint64_t i = 0; i < extent; i++)
        if (counts[i] >= least)
            indices_add(&set, i);
    return set;
}

static bool repeats_throughout(const Indices *set, uint64_t extent) {
    return set->period && !set->is_irregular && set->first + set->run <= set->period &&
           next_regular(set) >= extent && size_divide_up(set->count, set->run) >= LEAST_RUNS;
}

/* Names the set, or else the range that holds it. Returns whether it named just the set. */
static bool name_indices(Text *text, const Indices *set, uint64_t extent, const char *name) {
    uint64_t first = set->first, span = set->last - first + 1;
    if (repeats_throughout(set, extent)) {
        if (set->run == 1)
            text_append(text, "%s %" PRIu64, name, first);
        else
            text_append(text, "%ss %" PRIu64 " to %" PRIu64, name, first, first + set->run - 1);
        text_append(text, " of every %" PRIu64, set->period);
        return true;
    }
    if (span == 1 && (first == 0 || set->last + 1 == extent))
        text_append(text, "the %s %s", first ? "last" : "first", name);
    else if (span == 1)
        text_append(text, "%s %" PRIu64, name, first);
    else if (first == 0)
        text_append(text, "the first %" PRIu64 " %ss", span, name);
    else if (set->last + 1 == extent)
        text_append(text, "the last %" PRIu64 " %ss (from %" PRIu64 " on)", span, name, first);
    else
        text_append(text, "%ss %" PRIu64 " to %" PRIu64, name, first, set->last);
    return span == set->count;
}

/* Whether name_indices would say more than "all of them". */
static bool narrows(const Indices *set, uint64_t extent) {
    return set->first > 0 || set->last + 1 < extent || repeats_throughout(set, extent);
}

/* Whole rows and whole columns, as when a grid's size is rounded down. */
static bool name_whole_lines(Text *text, const Mistakes *mistakes) {
    Indices rows = lines_with(mistakes->in_row, mistakes->rows, mistakes->columns),
            columns = lines_with(mistakes->in_column, mistakes->columns, mistakes->rows);
    if (!rows.count || !columns.count ||
        mistakes->count != rows.count * mistakes->columns + columns.count * (mistakes->rows - rows.count))
        return false;
    bool is_exact = name_indices(text, &rows, mistakes->rows, mistakes->row_name);
    text_append(text, " and ");
    if (name_indices(text, &columns, mistakes->columns, mistakes->column_name) && is_exact)
        return true;
    text_free(text);
    return false;
}

/* Names where the wrong elements lie, unless that is all over. Returns whether all there are wrong. */
static bool name_region(Text *text, const Mistakes *mistakes) {
    if (!mistakes->is_matrix)
        return narrows(&mistakes->elements, mistakes->columns) &&
               name_indices(text, &mistakes->elements, mistakes->columns, mistakes->element_name);
    if (name_whole_lines(text, mistakes))
        return true;
    Indices rows = lines_with(mistakes->in_row, mistakes->rows, 1),
            columns = lines_with(mistakes->in_column, mistakes->columns, 1);
    bool names_rows = narrows(&rows, mistakes->rows), names_columns = narrows(&columns, mistakes->columns);
    bool is_exact = mistakes->count == (names_rows ? rows.count : mistakes->rows) *
                                           (names_columns ? columns.count : mistakes->columns);
    if (names_columns)
        is_exact &= name_indices(text, &columns, mistakes->columns, mistakes->column_name);
    if (names_columns && names_rows)
        text_append(text, " in ");
    if (names_rows)
        is_exact &= name_indices(text, &rows, mistakes->rows, mistakes->row_name);
    return is_exact;
}

static void describe_places(Text *text, const Mistakes *mistakes) {
    uint64_t total = mistakes->rows * mistakes->columns;
    Text region = {0};
    if (mistakes->count == total)
        text_append(text, "every %s", mistakes->element_name);
    else if (name_region(&region, mistakes))
        text_append(text, "only %s", region.data);
    else
        text_append(text, "%" PRIu64 " of %" PRIu64 " %ss%s%s", mistakes->count, total,
                    mistakes->element_name, region.length ? ", all within " : "", text_string(&region));
    text_free(&region);
}

void mistakes_append(Error *failure, const char *format, ...) {
    size_t length = strlen(failure->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->text + length, sizeof failure->text - length, format, arguments);
    va_end(arguments);
}

Mistakes mistakes_start(Shape shape) {
    uint64_t rows = shape.rank == 2 ? shape.extent[0] : 1;
    return (Mistakes){.element_name = "element",
                      .row_name = "row",
                      .column_name = "column",
                      .opening = "wrong",
                      .rows = rows,
                      .columns = shape.rank == 2 ? shape.extent[1] : shape_elements(shape),
                      .is_matrix = shape.rank == 2};
}

static bool is_filled_with(const uint8_t *bytes, size_t size, uint8_t byte) {
    return bytes && bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool is_poison(const void *got, size_t size) {
    return is_filled_with(got, size, POISON) || is_filled_with(got, size, SECOND_POISON);
}

bool mistakes_note_poison(const void *got, size_t size, Error *failure) {
    if (is_poison(got, size))
        mistakes_append(failure, "%s", UNWRITTEN);
    return is_poison(got, size);
}

void mistakes_add(Mistakes *mistakes, uint64_t index, const void *got, size_t size) {
    if (!mistakes->count++)
        mistakes->first = index;
    mistakes->poisoned += is_poison(got, size);
    mistakes->zeros += is_filled_with(got, size, 0);
    if (!mistakes->is_matrix) {
        indices_add(&mistakes->elements, index);
        return;
    }
    if (!mistakes->in_row) {
        mistakes->in_row = memory_new(mistakes->rows, sizeof *mistakes->in_row);
        mistakes->in_column = memory_new(mistakes->columns, sizeof *mistakes->in_column);
    }
    mistakes->in_row[index / mistakes->columns]++;
    mistakes->in_column[index % mistakes->columns]++;
}

Label mistakes_first_place(const Mistakes *mistakes) {
    if (!mistakes->is_matrix)
        return label_printf("[%" PRIu64 "]", mistakes->first);
    return label_printf("[%" PRIu64 ", %" PRIu64 "]", mistakes->first / mistakes->columns,
                        mistakes->first % mistakes->columns);
}

void mistakes_finish(Mistakes *mistakes, Error *failure) {
    Text text = {0};
    if (mistakes->count && mistakes->rows * mistakes->columns > 1) {
        text_append(&text, "; %s: ", mistakes->opening);
        describe_places(&text, mistakes);
    }
    if (mistakes->count && mistakes->poisoned == mistakes->count)
        text_append(&text, "%s", UNWRITTEN);
    else if (mistakes->count > 1 && mistakes->zeros == mistakes->count)
        text_append(&text, "; all of those are 0");
    mistakes_append(failure, "%s", text_string(&text));
    text_free(&text);
    free(mistakes->in_row);
    free(mistakes->in_column);
    *mistakes = (Mistakes){0};
}

void mistakes_note_count(Error *failure, const char *name, uint64_t got, uint64_t expected) {
    if (got != expected)
        mistakes_append(failure, "; %s: %" PRIu64 " too %s", name,
                        size_max(got, expected) - size_min(got, expected), got > expected ? "many" : "few");
}
