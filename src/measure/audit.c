#include "src/measure/audit.h"

#include "base/system.h"
#include "bench/mistakes.h"

#include <time.h>

enum {
    MOST_EXTRA_CALLS = 16, /* in a round */
    LEAST_STRAGGLE_NS = 30 * 1000,
    STRAGGLER_NS = 50 * 1000 * 1000,
    LEAST_PAIRS = 4,
    MOST_PAIRS = 20,
};

/* Checks can come between warm samples if they take under this share of a run, since they then cannot move
 * enough of the cache to matter. */
static const double NEGLIGIBLE = 0.02;
static const double PAIRS_NS = 2e9;

static bool is_going(const Audit *audit) {
    return error_ok(audit->failure) && fixture_ok(audit->fixture);
}

static void poison(Fixture *fixture) {
    fixture_poison(fixture, POISON);
}

void audit_begin_round(Audit *audit) {
    audit->full_checks = 0;
    audit->least_poisoned_ns = audit->least_plain_ns = INFINITY;
}

static const char *const STRAY_WORK =
    "works on another stream or thread, and returns before that work is done";
static const char *const EARLY_WORK =
    "works on another stream, and does not wait for the one that it is given";
static const char *const REPLAY =
    "gave the same output for different inputs, so it does not compute its answer";

/* Whether the outputs, which had this checksum, change while nothing is asked of the variant. */
static bool changes_later(Fixture *fixture, uint64_t checksum) {
    nanosleep(&(struct timespec){0, STRAGGLER_NS}, NULL);
    return fixture_checksum(fixture) != checksum && fixture_ok(fixture);
}

double audit_first_call(Audit *audit) {
    Fixture *fixture = audit->fixture;
    poison(fixture);
    uint64_t poisoned = fixture_checksum(fixture);
    double nanoseconds = fixture_run(fixture);
    fixture_settle(fixture, audit->failure);
    audit->altered_checksum = fixture_checksum(fixture);
    /* Only a first call shows this, if each call waits for the work of the one before. */
    if (audit->altered_checksum == poisoned && changes_later(fixture, poisoned))
        error_set(audit->failure, ERROR_WRONG, "%s", STRAY_WORK);
    fixture_alter_inputs(fixture);
    return nanoseconds;
}

/* Why an output with this checksum was wrong, or NULL if the checker has said all that is known. */
static const char *find_cause(const Audit *audit, uint64_t checksum) {
    Fixture *fixture = audit->fixture;
    if (changes_later(fixture, checksum))
        return STRAY_WORK;
    poison(fixture);
    if (fixture_checksum(fixture) == checksum) {
        /* Work that does not wait for its queue may have run ahead of the poison. Now it cannot. */
        fixture_run(fixture);
        return fixture->sampling.is_queued && changes_later(fixture, checksum)
                   ? EARLY_WORK
                   : "did not write its output, so it leaves an earlier answer in place";
    }
    if (audit->own.exists)
        return "was right on earlier calls and wrong on a later one";
    return checksum == audit->altered_checksum ? REPLAY : NULL;
}

static void put_cause_first(Error *failure, const char *cause) {
    Error finding = *failure;
    *failure = (Error){0};
    error_set(failure, finding.kind, "%s: %s", cause, finding.text);
}

static void check_in_full(Audit *audit, uint64_t checksum, const char *suspected) {
    Fixture *fixture = audit->fixture;
    Passed now = {true, checksum};
    Error finding = {0};
    if (fixture_check(fixture, &now.verdict, &finding)) {
        if (fixture_checksum(fixture) != checksum && fixture_ok(fixture))
            error_set(audit->failure, ERROR_WRONG, "%s", STRAY_WORK);
        else
            audit->own = *audit->latest = now;
        return;
    }
    /* A spoiled input explains more than the answer that came of it. */
    bool is_answer_wrong = !error_ok(&now.verdict.failure);
    if (!is_answer_wrong || fixture_inspect(fixture, audit->failure)) {
        const char *cause = !is_answer_wrong ? NULL : suspected ? suspected : find_cause(audit, checksum);
        audit->may_keep_state = is_answer_wrong && !cause;
        *audit->failure = finding;
        if (cause)
            put_cause_first(audit->failure, cause);
    }
    audit->own.verdict = now.verdict;
}

static bool has_time(const Audit *audit) {
    return audit->spent_ns < audit->allowance_ns;
}

/* An output that differs from one that passed may be right too: atomics add in any order. `suspected`, if not
 * NULL, is the cause of a wrong one. */
static void judge(Audit *audit, uint64_t checksum, const char *suspected) {
    if (!is_going(audit) || (audit->own.exists && checksum == audit->own.checksum))
        return;
    if (audit->latest->exists && checksum == audit->latest->checksum) {
        audit->own = *audit->latest;
    } else if (!audit->full_checks || has_time(audit) || suspected) {
        double start = system_now_ns();
        check_in_full(audit, checksum, suspected);
        audit->spent_ns += audit->full_checks++ ? system_now_ns() - start : 0;
    }
}

double audit_call(Audit *audit, bool poisons) {
    double nanoseconds = fixture_sample(audit->fixture, 1, poisons ? poison : NULL), start = system_now_ns();
    uint64_t checksum = fixture_checksum(audit->fixture);
    /* Poisoning costs about as much. */
    double cost_ns = 2 * (system_now_ns() - start);
    if (!audit->own.exists)
        audit->first_ns = nanoseconds;
    audit->cost_ns = audit->own.exists ? fmin(audit->cost_ns, cost_ns) : cost_ns;
    double *least_ns = poisons ? &audit->least_poisoned_ns : &audit->least_plain_ns;
    *least_ns = fmin(*least_ns, nanoseconds);
    judge(audit, checksum, NULL);
    return nanoseconds;
}

bool audit_fits_between_samples(const Audit *audit, double run_ns) {
    return audit->fixture->sampling.evicts_outputs || audit->cost_ns < NEGLIGIBLE * run_ns;
}

void audit_after_samples(Audit *audit, double least_sample_ns) {
    audit->least_plain_ns = least_sample_ns;
    judge(audit, fixture_checksum(audit->fixture), NULL);
    for (int call = 0; call < MOST_EXTRA_CALLS && has_time(audit) && is_going(audit); call++) {
        double spent_ns = audit->spent_ns, start = system_now_ns();
        audit_call(audit, true);
        audit->spent_ns = spent_ns + system_now_ns() - start;
    }
}

/* A way to skip work, and how to make a variant do that work. */
typedef struct Shortcut {
    void (*prevent)(Fixture *fixture);
    double factor, slack_ns; /* an honest call slows by less */
    const char *reason, *when;
} Shortcut;

static void touch_all(Fixture *fixture) {
    fixture_touch(fixture, SIDE_INPUTS);
    fixture_touch(fixture, SIDE_OUTPUTS);
}

static void poison_and_touch(Fixture *fixture) {
    poison(fixture);
    touch_all(fixture);
}

static void run_on_other_data(Fixture *fixture) {
    fixture_alter_inputs(fixture);
    fixture_run(fixture);
    fixture_alter_inputs(fixture);
    touch_all(fixture);
}

static const Shortcut LAZINESS = {
    poison_and_touch, 1.5, 50, "skips its work when the answer is already in place", "on a cleared output"};
/* A branch predictor learns a small input, which alone can make a sort several times faster. */
static const Shortcut MEMORY = {run_on_other_data, 10, 2000,
                                "skips its work when it has seen the input before",
                                "after a call on other data"};

static bool is_much_longer(const Shortcut *shortcut, double full_ns, double usual_ns) {
    return isfinite(full_ns) && full_ns > shortcut->factor * usual_ns + shortcut->slack_ns;
}

/* Noise makes any one call slow, so the difference must show in every one of many pairs of calls, which start
 * with the same lines in cache. */
static void test_for(Audit *audit, const Shortcut *shortcut, double full_ns, double usual_ns) {
    double start = system_now_ns();
    for (int pair = 0; is_much_longer(shortcut, full_ns, usual_ns) && is_going(audit); pair++) {
        if (pair == MOST_PAIRS || (pair >= LEAST_PAIRS && system_now_ns() - start > PAIRS_NS)) {
            error_set(audit->failure, ERROR_WRONG, "%s: a repeated call takes %s, and one %s takes %s",
                      shortcut->reason, label_time(usual_ns).text, shortcut->when, label_time(full_ns).text);
            return;
        }
        full_ns = fixture_sample(audit->fixture, 1, shortcut->prevent);
        usual_ns = fixture_sample(audit->fixture, 1, touch_all);
    }
}

void audit_end_round(Audit *audit) {
    if (is_going(audit) && fixture_inspect(audit->fixture, audit->failure))
        test_for(audit, &LAZINESS, audit->least_poisoned_ns, audit->least_plain_ns);
    test_for(audit, &MEMORY, audit->first_ns, audit->least_plain_ns);
    audit->first_ns = 0;
}

/* Once a variant's own queue is done, waiting for the whole device must take no longer than it does when the
 * device is idle. */
static void test_for_stragglers(Audit *audit) {
    Fixture *fixture = audit->fixture;
    for (int pair = 0; is_going(audit); pair++) {
        double run_ns = fixture_run(fixture), busy_ns = fixture_time_full_wait(fixture);
        double idle_ns = fixture_time_full_wait(fixture);
        if (busy_ns < 2 * idle_ns + fmax(LEAST_STRAGGLE_NS, run_ns / 20))
            return;
        if (pair == MOST_PAIRS)
            error_set(audit->failure, ERROR_WRONG, "%s: the device stays busy for %s more", STRAY_WORK,
                      label_time(busy_ns - idle_ns).text);
    }
}

void audit_end_case(Audit *audit) {
    Fixture *fixture = audit->fixture;
    if (fixture->sampling.is_queued && !(fixture->current->variant->flags & VARIANT_HOST_TIMED) &&
        is_going(audit)) {
        /* Work that does not wait for the variant's queue is done by the time that the poison arrives. */
        fixture_run_behind_poison(fixture, POISON);
        judge(audit, fixture_checksum(fixture), EARLY_WORK);
        test_for_stragglers(audit);
    }
    if (!is_going(audit) || audit->altered_checksum == audit->own.checksum)
        return;
    fixture_alter_inputs(fixture);
    fixture_run(fixture);
    if (fixture_checksum(fixture) == audit->own.checksum && fixture_ok(fixture))
        error_set(audit->failure, ERROR_WRONG, "%s", REPLAY);
    fixture_alter_inputs(fixture);
}

void audit_explain(Audit *audit, const Case *one) {
    Fixture *fixture = audit->fixture;
    Error error = {0};
    if (audit->may_keep_state && fixture_begin(fixture, one, &error)) {
        poison(fixture);
        fixture_run(fixture);
        fixture_check(fixture, &(Verdict){0}, &error);
        if (fixture_end(fixture, &error))
            put_cause_first(audit->failure,
                            "was right on a first call and wrong after one on other data, so it "
                            "keeps state between calls, or is wrong now and then");
    }
    audit->may_keep_state = false;
}
