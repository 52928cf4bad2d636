/* From rows to verdicts. */
#include "base/memory.h"
#include "src/check/drivers.h"
#include "src/check/gaps.h"
#include "src/check/peers.h"
#include "src/check/reference.h"
#include "src/check/tests.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A row from `run`, whose ceiling says nothing of the device's health. */
static const Test OTHER_TEST = {.of_peers = {0.85, 0.65}};
/* Small cards run dense arithmetic at well under half their rated clock, to stay inside their power limit. */
static const Margins POWER_LIMITED = {0.3, 0.15};

typedef struct Judge {
    Criteria criteria;
    Peers siblings, baseline_cards, baseline_models;
    bool is_lone; /* one node, with no baseline */
} Judge;

/* A finding in the making. */
typedef struct Opinion {
    const Row *row;
    Health health;
    Text reason, complaint;
} Opinion;

static Health worse(Health a, Health b) {
    return a > b ? a : b;
}

/* A stored row's reason already has the complaints that judging it again repeats. */
static void append_once(Text *text, const char *words) {
    if (!strstr(text_string(text), words))
        text_append_item(text, "; ", words);
}

static void note(Opinion *opinion, Health health, const char *words) {
    opinion->health = worse(opinion->health, health);
    append_once(&opinion->reason, words);
    if (health >= HEALTH_WARN)
        append_once(&opinion->complaint, words);
}

static void compare_with(Opinion *opinion, const char *whose, double reference, Margins margins) {
    double share = opinion->row->rate / reference;
    Health health = share < margins.fail ? HEALTH_FAIL : share < margins.warn ? HEALTH_WARN : HEALTH_PASS;
    Label words = test_of(opinion->row) == TEST_DEVICES
                      ? label_printf("%.0f of %s %.0f", opinion->row->rate, whose, reference)
                      : label_printf("%.0f%% of %s %s", 100 * share, whose, label_figure(reference).text);
    note(opinion, health, label_printf("%s%s", health == HEALTH_PASS ? "" : "only ", words.text).text);
}

static PeerRates baseline_rates(const Judge *judge, const Row *row) {
    PeerRates own = peers_rates(&judge->baseline_cards, row);
    return own.count ? own : peers_rates(&judge->baseline_models, row);
}

/* Several nodes may have lost a device, so the count to reach is the highest, and not the median. */
static void judge_count(const Judge *judge, Opinion *opinion, const Test *test) {
    const Row *row = opinion->row;
    double expected = judge->criteria.expected ? judge->criteria.expected : row->ceiling;
    PeerRates siblings = peers_rates(&judge->siblings, row), baseline = baseline_rates(judge, row);
    if (expected > 0 && row_has_flag(row, FLAG_INTEGRATED))
        note(opinion, HEALTH_FAIL, "its only GPU is an integrated one; to count that, give --backend=opencl");
    else if (row->rate > expected)
        note(opinion, HEALTH_WARN, label_printf("more than the expected %.0f", expected).text);
    else if (expected > 0)
        compare_with(opinion, test->ceiling, expected, test->of_ceiling);
    /* --expect-devices is how a node that is built with fewer says so. */
    if (!(expected > 0) && (siblings.count > 1 || siblings.best > row->rate))
        compare_with(opinion, "its siblings'", siblings.best, test->of_peers);
    if (baseline.count)
        compare_with(opinion, "the baseline's", baseline.best,
                     expected > 0 ? (Margins){1, 0} : test->of_peers);
}

static void judge_rate(const Judge *judge, Opinion *opinion, const Test *test) {
    const Row *row = opinion->row;
    bool is_limited = row_has_flag(row, FLAG_POWER_LIMITED);
    if (test->ceiling && row->ceiling > 0)
        compare_with(opinion, test->ceiling, row->ceiling, is_limited ? POWER_LIMITED : test->of_ceiling);
    Margins margins = test->of_peers;
    if (!margins.warn)
        return;
    if (judge->is_lone && !is_limited && reference_rate(row) > 0)
        compare_with(opinion, "the reference", reference_rate(row), margins);
    /* A CPU shares its cores and memory with the system, and so varies more. */
    if (strcmp(row->device_kind, "cpu") == 0 && test != &check_tests[TEST_NETWORK])
        margins = (Margins){2 * margins.warn - 1, 2 * margins.fail - 1};
    PeerRates siblings = peers_rates(&judge->siblings, row), baseline = baseline_rates(judge, row);
    if (siblings.count > 1)
        compare_with(opinion, "its siblings'", siblings.median, margins);
    else if (siblings.best > row->rate)
        compare_with(opinion, "its own best", siblings.best, margins);
    if (baseline.count)
        compare_with(opinion, "the baseline's", baseline.median, margins);
    else if (judge->criteria.baseline && !test->may_be_absent)
        note(opinion, HEALTH_WARN, "the baseline lacks this test for this model and backend");
}

static void judge_measured(const Judge *judge, Opinion *opinion, const Test *test) {
    const Row *row = opinion->row;
    TestId id = test_of(row);
    /* Whatever the driver says against a card's memory fails it. */
    if (id != TEST_COUNT && *row->reason)
        note(opinion, id == TEST_ECC ? HEALTH_FAIL : HEALTH_WARN, row->reason);
    if (!test_has_rate(test))
        note(opinion, HEALTH_PASS, "");
    else if (row->rate > 0)
        (id == TEST_DEVICES ? judge_count : judge_rate)(judge, opinion, test);
    else if (id != TEST_COUNT)
        note(opinion, HEALTH_FAIL, id == TEST_DEVICES ? "no device" : "its row has no rate");
}

static void judge_skipped(const Judge *judge, Opinion *opinion, const Test *test) {
    text_append(&opinion->reason, "not run: %s", opinion->row->reason);
    note(opinion, row_has_flag(opinion->row, FLAG_UNSUPPORTED) ? HEALTH_WARN : test->if_skipped, "");
    /* Whether there is enough of a timeline depends on --duration, and not on the device. */
    if (test == &check_tests[TEST_SAG])
        return;
    if (peers_rates(&judge->siblings, opinion->row).count)
        note(opinion, HEALTH_FAIL, "its siblings ran it");
    if (baseline_rates(judge, opinion->row).count)
        note(opinion, HEALTH_FAIL, "the baseline ran it");
}

/* The check may have had a baseline, or siblings, that are not given now. A verdict that is no
 * Health's name, such as "unfinished", fails. */
static void keep_verdict(Opinion *opinion) {
    const char *verdict = opinion->row->verdict;
    Health stored = HEALTH_PASS;
    while (stored < HEALTH_FAIL && strcasecmp(verdict, health_name(stored)) != 0)
        stored++;
    if (!*verdict || stored <= opinion->health)
        return;
    opinion->health = stored;
    if (!*opinion->row->reason)
        note(opinion, stored, label_printf("its verdict in the file is '%.20s'", verdict).text);
}

static Finding judge_row(const Judge *judge, const Row *row) {
    TestId id = test_of(row);
    const Test *test = id == TEST_COUNT ? &OTHER_TEST : &check_tests[id];
    Opinion opinion = {row};
    text_append(&opinion.complaint, "%s", row->reason);
    if (row->status == STATUS_OK) {
        judge_measured(judge, &opinion, test);
    } else if (row->status == STATUS_SKIPPED) {
        judge_skipped(judge, &opinion, test);
    } else {
        opinion.health = HEALTH_FAIL;
        text_append(&opinion.reason, "%s%s", row->status == STATUS_WRONG ? "wrong answer: " : "",
                    row->reason);
    }
    keep_verdict(&opinion);
    if (row->status == STATUS_OK && opinion.health == HEALTH_UNJUDGED)
        note(&opinion, HEALTH_UNJUDGED,
             id == TEST_DEVICES ? "nothing to judge by; give --expect-devices"
                                : "nothing to judge by: no specification, sibling or baseline");
    if (row->status == STATUS_OK && id != TEST_COUNT)
        note(&opinion, HEALTH_UNJUDGED, row->answer);
    Finding finding = {row, opinion.health, memory_copy_string(text_string(&opinion.reason)),
                       memory_copy_string(text_string(&opinion.complaint))};
    text_free(&opinion.reason);
    text_free(&opinion.complaint);
    return finding;
}

/* A check gives all its rows one date, which keeps two checks of a node apart. */
static int compare_subjects(const Row *a, const Row *b) {
    TestId first = test_of(a), second = test_of(b);
    int order = strverscmp(a->host, b->host);
    order = order ? order : strcmp(first == TEST_COUNT ? "" : a->date, second == TEST_COUNT ? "" : b->date);
    order = order ? order : (second == TEST_DEVICES) - (first == TEST_DEVICES);
    order = order ? order : strcmp(a->backend, b->backend);
    order = order ? order : (a->device_index > b->device_index) - (a->device_index < b->device_index);
    return order ? order : strcmp(a->device_id, b->device_id);
}

static int by_subject(const void *left, const void *right) {
    const Row *a = ((const Finding *)left)->row, *b = ((const Finding *)right)->row;
    int order = compare_subjects(a, b);
    return order ? order : (a > b) - (a < b);
}

static bool have_one_host(const Row rows[], size_t count) {
    for (size_t i = 1; i < count; i++)
        if (strcmp(rows[i].host, rows->host) != 0)
            return false;
    return true;
}

Judgement check_judge(const Row rows[], size_t count, Criteria criteria) {
    Results baseline = criteria.baseline ? *criteria.baseline : (Results){0};
    Judge judge = {
        criteria, peers_index(rows, count, false), peers_index(baseline.rows, baseline.count, true),
        peers_index(baseline.rows, baseline.count, false), !criteria.baseline && have_one_host(rows, count)};
    Judgement judgement = {memory_new(count, sizeof(Finding))};
    for (size_t i = 0; i < count; i++)
        if (!row_is_timeline(&rows[i]))
            judgement.findings[judgement.finding_count++] = judge_row(&judge, &rows[i]);
    count = judgement.finding_count;
    peers_free(&judge.siblings);
    peers_free(&judge.baseline_cards);
    peers_free(&judge.baseline_models);

    qsort(judgement.findings, count, sizeof(Finding), by_subject);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_subjects(judgement.findings[first].row, judgement.findings[end].row))
            end++;
        Subject *subject = MEMORY_APPEND(judgement.subjects, judgement.subject_count);
        *subject = (Subject){&judgement.findings[first], end - first,
                             .is_node = test_of(judgement.findings[first].row) == TEST_DEVICES};
        for (size_t i = first; i < end; i++)
            subject->health = worse(subject->health, judgement.findings[i].health);
    }
    drivers_compare(&judgement);
    gaps_find(&judgement, criteria);
    return judgement;
}

const Subject *judgement_end_of_host(const Judgement *judgement, const Subject *first) {
    const Subject *end = first;
    while (end < judgement->subjects + judgement->subject_count &&
           strcmp(subject_row(end)->host, subject_row(first)->host) == 0)
        end++;
    return end;
}

Health subjects_verdict(const Subject *first, const Subject *end) {
    Health health = HEALTH_PASS;
    for (const Subject *subject = first; subject < end; subject++)
        health = worse(health, subject->health);
    return health;
}

Health judgement_verdict(const Judgement *judgement) {
    return worse(judgement->of_host_count,
                 subjects_verdict(judgement->subjects, judgement->subjects + judgement->subject_count));
}

void judgement_record(const Judgement *judgement, Results *results) {
    for (size_t i = 0; i < judgement->finding_count; i++) {
        const Finding *finding = &judgement->findings[i];
        Row row = *finding->row;
        row.verdict = finding->health == HEALTH_UNJUDGED ? "" : health_name(finding->health);
        row.reason = finding->complaint;
        results_add(results, &row);
    }
}

void judgement_free(Judgement *judgement) {
    for (size_t i = 0; i < judgement->finding_count; i++) {
        free(judgement->findings[i].reason);
        free(judgement->findings[i].complaint);
    }
    for (size_t i = 0; i < judgement->subject_count; i++)
        text_free(&judgement->subjects[i].gap);
    free(judgement->findings);
    free(judgement->subjects);
    *judgement = (Judgement){0};
}
