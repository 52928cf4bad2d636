/* Makes sure that what was timed is what was checked. The workload's checker judges an output once; after
 * that a checksum shows that other calls gave the same. docs/measuring.md lists the faults that this catches.
 *
 * Nothing here runs inside a timed span. Failure goes to the audit's `failure`, and is ERROR_WRONG with the
 * reason in plain words. */
#pragma once

#include "src/measure/fixture/fixture.h"

/* An output that the checker passed. */
typedef struct Passed {
    bool exists;
    uint64_t checksum;
    Verdict verdict;
} Passed;

/* Of one case, over all its rounds. Starts zeroed, apart from the first four. */
typedef struct Audit {
    Fixture *fixture;
    Error *failure;
    Passed *latest;      /* of any case of the problem, since many variants agree bit for bit */
    double allowance_ns; /* for work beyond the least that each round needs; the caller may raise it */

    Passed own;
    uint64_t altered_checksum; /* of its output from altered inputs */
    double spent_ns;           /* of the allowance */
    double cost_ns;            /* of poisoning and summing the outputs once */
    double first_ns;           /* the call that came straight after the one on altered inputs */
    bool may_keep_state;       /* that call was wrong, and nothing else says why */
    /* In this round. */
    int full_checks;
    double least_poisoned_ns, least_plain_ns;
} Audit;

void audit_begin_round(Audit *audit);
/* Makes the first call of a case that began with BEGIN_ALTERED, and restores the inputs. Gives its time. */
double audit_first_call(Audit *audit);
/* A timed call, on poisoned outputs if `poisons`, whose output is checked. Gives its time. */
double audit_call(Audit *audit, bool poisons);
/* Whether audit_call can take the samples of a case that runs this long, without changing what they measure.
 */
bool audit_fits_between_samples(const Audit *audit, double run_ns);
/* After samples that audit_call did not take: checks the last, and more calls as the allowance lasts. */
void audit_after_samples(Audit *audit, double least_sample_ns);
/* Tests the guards, the inputs, and that checked calls took as long as the others. */
void audit_end_round(Audit *audit);
/* Tests for faults that need calls of their own, after a case's last round. */
void audit_end_case(Audit *audit);
/* After fixture_end: finds out whether a first wrong answer came from state that the variant keeps. */
void audit_explain(Audit *audit, const Case *one);
