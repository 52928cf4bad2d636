#include "src/check/gaps.h"

#include "src/check/tests.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Nodes' clocks may differ by this much. */
static const double CLOCK_SLACK_S = 300;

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
            rarest = !check_tests[test].may_be_absent && counts[test] < counts[rarest] ? test : rarest;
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
    return test_of(subject_row(subject)) != TEST_COUNT;
}

static bool is_same_check(const Subject *a, const Subject *b) {
    return is_of_check(b) && strcmp(subject_row(a)->date, subject_row(b)->date) == 0;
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

static void find_stale(Subject *subject, double max_age_s) {
    double age = (double)time(NULL) - test_date_seconds(subject_row(subject));
    if (isnan(age))
        text_append(fail(subject), "it has no date, so it may be stale");
    else if (age < -CLOCK_SLACK_S)
        text_append(fail(subject), "it is dated %s ahead, so its age is unknown", label_duration(-age).text);
    else if (age > max_age_s)
        text_append(fail(subject), "stale: it is %s old, and --max-age is %s", label_duration(age).text,
                    label_duration(max_age_s).text);
}

static void judge_host_count(Judgement *judgement, size_t expected) {
    size_t count = judgement->host_count;
    if (!expected || count == expected)
        return;
    judgement->of_host_count = count < expected ? HEALTH_FAIL : HEALTH_WARN;
    judgement->host_count_reason =
        count < expected
            ? label_printf("only %zu of the expected %zu node%s", count, expected, plural(expected))
            : label_printf("%zu nodes, more than the expected %zu", count, expected);
}

void gaps_find(Judgement *judgement, Criteria criteria) {
    Subject *subjects = judgement->subjects, *last = subjects + judgement->subject_count;
    bool has_checks = false;
    for (Subject *subject = subjects; subject < last; subject++) {
        has_checks |= is_of_check(subject);
        if (criteria.max_age_s > 0 && (subject->is_node || !is_of_check(subject)))
            find_stale(subject, criteria.max_age_s);
    }
    for (Subject *first = subjects; first < last; judgement->host_count++) {
        const Subject *end = judgement_end_of_host(judgement, first);
        find_in_host(first, end, has_checks);
        first += end - first;
    }
    judge_host_count(judgement, (size_t)criteria.expected_nodes);
}
