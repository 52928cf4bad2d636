/* The `params` column: sorted, percent-encoded `key=value` pairs with spaces between. */
#pragma once

#include "base/text.h"

/* Appends a key or a value, percent-encoded. */
void params_encode(Text *text, const char *plain);
/* The first `length` bytes, decoded. The caller frees them. */
char *params_decode(const char *text, size_t length);
/* The decoded value, or "" if there is none. The caller frees it. */
char *params_value(const char *params, const char *key);
/* Whether the key has this decoded value. */
bool params_have(const char *params, const char *key, const char *value);
/* The pair after the one that `pair` starts, or the end. */
const char *params_next(const char *pair);
/* Whether two lists are the same apart from the `ignored` keys, which end with NULL. */
bool params_match(const char *a, const char *b, const char *const ignored[]);
/* Appends the pairs, decoded for reading, each after a space. `ignored` may be NULL. */
void params_describe(Text *text, const char *params, const char *const ignored[]);
