/* What holds a case back, judged from its figures. */
#pragma once

#include "src/explain/figures.h"

typedef struct Limit Limit;

/* The first that the figures show, from plain waste down to a unit that is merely busy; NULL if none. */
const Limit *limit_find(const Figures *figures);
/* Whether they show that it is absent, which unknown figures do not. */
bool limit_is_absent(const Limit *limit, const Figures *figures);
/* Whether it is a ceiling, which no rung can remove. */
bool limit_is_ceiling(const Limit *limit);
/* Such as "bank conflicts: 13.4k of them take 38% of the cycles". */
void limit_describe(Text *text, const Limit *limit, const Figures *figures);
/* The figure that shows it, such as "0 bank conflicts". */
void limit_describe_measure(Text *text, const Limit *limit, const Figures *figures);
