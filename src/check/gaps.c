#include "src/check/gaps.h"

#include "src/check/tests.h"

#include <math.h>
#include <string.h>

static const Row *row_of(const Subject *subject) {
    return subject->findings[0].row;
}

/* Gives the text that is to name the gap. */
static Text *fail(Subject *subject) {
    subject->health = HEALTH_FAIL;
    text_free(&subject->gap);
    return &subject->gap;
}

/* A node's row counts them under `samples`. Without that, it is all of the node's devices, unless the row has
 * a reason why not. */
static double devices_checked(const Row *node) {
    if (node->status != STATUS_OK)
        return 0;
    return !isnan(node->samples) ? node->samples : *node->reason ? 1 : node->rate;
}

/* The subjects of one host and date: the node, if it has a row, and then its devices. */
static void find_in_check(Subject *first, const Subject *end) {
    double promised = 0, whole = 0;
    for (Subject *subject = first; subject < end; subject++) {
        size_t counts[TEST_COUNT + 1] = {0};
        for (size_t i = 0; i < subject->count; i++) {
            counts[test_of(subject->findings[i].row)]++;
            promised += subject->is_node ? devices_checked(subject->findings[i].row) : 0;
        }
        /* Two copies of a file make one subject, and the whole one must not hide a cut in the other. */
        TestId rarest = TEST_ANSWERS;
        for (TestId test = TEST_ANSWERS; test < TEST_COUNT; test++)
            rarest = counts[test] < counts[rarest] ? test : rarest;
        whole += (double)counts[rarest];
        if (!counts[rarest] && !subject->is_node)
            text_append(fail(subject), "no row for %s, so the check was cut short", check_tests[rarest].name);
    }
    if (!first->is_node)
        text_append(fail(first), "the check has no devices row, so a part of it is missing");
    else if (whole < promised)
        text_append(fail(first), "%.0f of its %.0f devices have all their rows, so the check was cut short",
                    whole, promised);
}

static bool is_of_check(const Subject *subject) {
    return test_of(row_of(subject)) != TEST_COUNT;
}

static bool is_same_check(const Subject *a, const Subject *b) {
    return is_of_check(b) && strcmp(row_of(a)->date, row_of(b)->date) == 0;
}

/* Rows from `run` speak for a host only where no node has a check, and only if some could be compared. */
static void find_in_host(Subject *first, const Subject *end, bool others_have_checks) {
    bool has_check = false, is_judged = false;
    for (Subject *subject = first, *next; subject < end; subject = next) {
        for (next = subject + 1; next < end && is_of_check(subject) && is_same_check(subject, next);)
            next++;
        if (is_of_check(subject))
            find_in_check(subject, next);
        has_check |= is_of_check(subject);
        is_judged |= subject->health != HEALTH_UNJUDGED;
    }
    if (!has_check && others_have_checks)
        text_append(fail(first), "its rows are from 'run', and it has no check as other nodes do");
    else if (!has_check && !is_judged)
        text_append(fail(first), "its rows are from 'run', with no sibling or baseline to compare them with");
}

void gaps_find(Judgement *judgement) {
    Subject *subjects = judgement->subjects;
    size_t count = judgement->subject_count;
    bool has_checks = false;
    for (size_t i = 0; i < count; i++)
        has_checks |= is_of_check(&subjects[i]);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(row_of(&subjects[first])->host, row_of(&subjects[end])->host) == 0)
            end++;
        find_in_host(subjects + first, subjects + end, has_checks);
    }
}
