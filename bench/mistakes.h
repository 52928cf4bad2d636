/* Finds the pattern in an output's wrong elements, such as "only the last 3 columns (from 64 on) are wrong".
 *
 *     Mistakes mistakes = mistakes_start(shape);
 *     for (each wrong element i, in rising order)
 *         mistakes_add(&mistakes, i, &got[i], sizeof got[i]);
 *     if (mistakes.count)
 *         error_set(failure, ERROR_WRONG, "c%s is ...", mistakes_first_place(&mistakes).text);
 *     mistakes_finish(&mistakes, failure);
 */
#pragma once

#include "base/size.h"

#include <stddef.h>

/* Outputs are filled with one of these bytes before a checked call. */
enum { POISON = 0xff, SECOND_POISON = 0x7b };

/* A rising sequence of indices. It is regular while it is runs of `run` indices that start `period` apart. */
typedef struct Indices {
    uint64_t count, first, last, run, period;
    bool is_irregular;
} Indices;

typedef struct Mistakes {
    uint64_t count, first;                             /* of the wrong elements */
    const char *element_name, *row_name, *column_name; /* the caller may put other singular nouns here */
    const char *opening;                               /* and other words for "wrong" */

    /* The module's own. */
    uint64_t rows, columns;
    bool is_matrix;
    Indices elements;
    uint64_t *in_row, *in_column; /* how many are wrong in each */
    uint64_t poisoned, zeros;
} Mistakes;

/* A shape of rank 2 is rows by columns, row after row. Any other is taken as a list. */
Mistakes mistakes_start(Shape shape);
/* `got` is the wrong element, of `size` bytes, or NULL if it has no one value. */
void mistakes_add(Mistakes *mistakes, uint64_t index, const void *got, size_t size);
/* "[5]", or "[0, 5]" in a matrix. */
Label mistakes_first_place(const Mistakes *mistakes);
/* For an answer that is one number or a few: notes in `failure` if it was never written. Returns whether. */
bool mistakes_note_poison(const void *got, size_t size, Error *failure);
/* Appends the pattern, if any element was wrong, to the text of `failure`. Frees the rest. */
void mistakes_finish(Mistakes *mistakes, Error *failure);
/* Appends a checker's own finding. */
void mistakes_append(Error *failure, const char *format, ...) PRINTF_LIKE(2);
/* Appends "; words: 2 too many", unless the count is right. */
void mistakes_note_count(Error *failure, const char *name, uint64_t got, uint64_t expected);
