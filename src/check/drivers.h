/* Finds the nodes whose driver is not that of their siblings. */
#pragma once

#include "src/check/check.h"

/* Adds a warning to the first finding of each. Of two drivers that are equally common, the older warns. */
void drivers_compare(Judgement *judgement);
