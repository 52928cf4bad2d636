/* What to call rows: each by what sets it apart from those beside it, and all by what they share. */
#pragma once

#include "src/records/query/fields.h"

/* Two lists of fields, from among those that identify a case and its machine, and `label` and `file`. */
typedef struct Naming {
    Words shared;  /* all the entries agree in these: for a title */
    Words varying; /* these tell the entries apart: for a line of a table, or a legend */
} Naming;

/* `except` has fields that are shown elsewhere, such as a chart's x axis, with spaces between; it may be
 * NULL. A field that adds nothing is in neither list: the device when the backend implies it, or the file
 * unless two entries differ in nothing else. */
Naming naming_make(const Entry entries[], size_t count, const char *except);
void naming_free(Naming *naming);

/* Appends the entry's values of `fields`, each after `separator` unless the text is empty: "tuned, openmp,
 * threads=4". One that speaks for itself has no FIELD= before it, and an empty one is left out. */
void naming_append(Text *text, const Entry *entry, const Words *fields, const char *separator);
/* The same for a narrow column, with fewer names: "tuned threads=4 off pageable avx2". */
void naming_append_briefly(Text *text, const Entry *entry, const Words *fields, const char *separator);
/* The same for one field. */
void naming_append_field(Text *text, const Entry *entry, const char *name, const char *separator);

/* Appends the name of the entry's `against` row: its variant and device, and whatever else differs from the
 * entry. */
void naming_append_baseline(Text *text, const Entry *entry);
