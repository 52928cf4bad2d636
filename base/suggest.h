/* "Did you mean", for a mistyped name of any kind. */
#pragma once

#include "base/size.h"
#include "base/text.h"

/* The one of `names` that `typed` is most likely a slip for, or NULL if none is close. */
const char *suggest_nearest(const char *typed, const Words *names);

/* The end of a message: "; did you mean 'NAME'?", or "" if no name is close. */
Label suggest_hint(const char *typed, const Words *names);
/* The same for a list of names, with spaces or commas between. */
Label suggest_hint_from(const char *typed, const char *list);

/* Fails with ERROR_USAGE and "PROBLEM; did you mean 'NAME'?", and then the names if they are few. If none is
 * close, the message is "PROBLEM; LEAD A, B, C". `lead` is such as "valid:". */
bool suggest_fail(Error *error, const char *typed, const Words *names, const char *lead, const char *problem,
                  ...) PRINTF_LIKE(5);
