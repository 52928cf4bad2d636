/* Reading a Selection: the parts of listing cases that need no problem. */
#pragma once

#include "src/measure/cases.h"

/* NULL if the user did not give that option. */
Selector *selection_find(const Selection *selection, const char *name);
/* Adds a value to the option, as if the user had given it. `name` must outlive the selection. */
void selection_add(Selection *selection, const char *name, const char *value);
/* Notes that `value` exists, and tells whether it is wanted. No selector wants everything. */
bool selector_wants(Selector *selector, const char *value);
/* Notes that `value` made a case. */
void selector_match(Selector *selector, const char *value);
/* Fails for the first value that made no case, naming those that could have. */
bool selection_check_matches(const Selection *selection, Error *error);

/* Writes each integer in `values` in decimal, and drops repeats. */
bool selector_normalise(Selector *selector, uint64_t least, uint64_t most, Error *error);

/* Fills list->devices. A backend or device asked for by name and missing is ERROR_SYSTEM. */
bool selection_devices(const Selection *selection, CaseList *list, Error *error);

typedef struct Shapes {
    Shape *items;
    size_t count;
} Shapes;

/* Appends a comma list of sizes, or the sweep MIN:MAX[:FACTOR]. */
bool shapes_add_list(Shapes *shapes, const char *list, Error *error);
bool shapes_add_sweep(Shapes *shapes, const char *sweep, Error *error);

void selection_free(Selection *selection);
