/* Finds the evidence that a judgement lacks. Rows that are not there raise no complaint of their own. */
#pragma once

#include "src/check/check.h"

/* Fails each subject that has a gap, and names the gap. Also counts the hosts. */
void gaps_find(Judgement *judgement, Criteria criteria);
