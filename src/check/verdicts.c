/* A judgement as a table and an exit code. */
#include "base/terminal.h"
#include "src/check/tests.h"
#include "src/records/utf8.h"

#include <math.h>
#include <string.h>

enum { LINE_LIMIT = 1000, NAMED_HOSTS = 20, NAMED_CAUSES = 2, CAUSE_LIMIT = 120 };

typedef struct Tally {
    size_t devices[HEALTH_FAIL + 1];
    size_t unjudged_rates, checked_rows;
} Tally;

static Tally tally_of(const Judgement *judgement) {
    Tally tally = {0};
    for (size_t s = 0; s < judgement->subject_count; s++) {
        const Subject *subject = &judgement->subjects[s];
        if (subject->is_node)
            continue;
        tally.devices[subject->health]++;
        for (const Finding *finding = subject->findings; finding < subject->findings + subject->count;
             finding++) {
            tally.checked_rows += finding->row->status != STATUS_SKIPPED && test_of(finding->row) != TEST_ECC;
            tally.unjudged_rates += finding->health == HEALTH_UNJUDGED && finding->row->status == STATUS_OK;
        }
    }
    return tally;
}

/* Ends the line, and frees it. */
static void print_wrapped(Text *line, int indent, FILE *file) {
    Text printable = {0};
    utf8_append_printable(&printable, text_string(line), LINE_LIMIT);
    terminal_wrap(file, text_string(&printable), 0, indent);
    text_free(&printable);
    text_free(line);
}

static void print_line(Text *line, FILE *file) {
    print_wrapped(line, 4, file);
}

/* Where a finding's reason starts. */
enum { REASON_COLUMN = 35 };

static void print_finding(const Finding *finding, FILE *file) {
    const Row *row = finding->row;
    Label measured = {""};
    if (row->status == STATUS_OK && !isnan(row->rate))
        measured = test_of(row) == TEST_DEVICES
                       ? label_printf("%.0f", row->rate)
                       : label_printf("%s %s", label_figure(row->rate).text, row->unit);
    Text name = {0}, line = {0};
    test_describe(&name, row);
    text_append(&line, "  %-4s  %-9s %14s   %s", health_name(finding->health), text_string(&name),
                measured.text, finding->reason);
    print_wrapped(&line, REASON_COLUMN, file);
    text_free(&name);
}

static void print_subject(const Subject *subject, Health least, FILE *file) {
    const Row *row = subject_row(subject);
    Text line = {0};
    text_append(&line, "%s", *row->host ? row->host : "unnamed host");
    if (subject->is_node && *row->date)
        text_append(&line, ", checked at %s", row->date);
    if (!subject->is_node) {
        text_append(&line, " %s:%.0f %s", row->backend, isnan(row->device_index) ? 0 : row->device_index,
                    row->device);
        if (*row->device_id)
            text_append(&line, " (%s)", row->device_id);
        text_append(&line, ": %s", subject->health ? health_name(subject->health) : "nothing to judge by");
    }
    print_line(&line, file);
    for (size_t i = 0; i < subject->count; i++)
        if (subject->findings[i].health >= least)
            print_finding(&subject->findings[i], file);
    if (subject->gap.length) {
        text_append(&line, "  fail  %-9s %14s   %s", "evidence", "", subject->gap.data);
        print_wrapped(&line, REASON_COLUMN, file);
    }
    fputc('\n', file);
}

static void print_hosts(const Judgement *judgement, Health health, const char *title, FILE *file) {
    Text line = {0};
    size_t count = 0;
    for (const Subject *first = judgement->subjects, *end;
         first < judgement->subjects + judgement->subject_count; first = end) {
        end = judgement_end_of_host(judgement, first);
        if (subjects_verdict(first, end) == health && count++ < NAMED_HOSTS)
            text_append(&line, "%s %s", line.length ? "" : title, subject_row(first)->host);
    }
    if (count > NAMED_HOSTS)
        text_append(&line, " and %zu more", count - NAMED_HOSTS);
    if (count)
        print_line(&line, file);
}

/* An old file left among the new ones, or two nodes with one name. */
static void print_repeated_hosts(const Judgement *judgement, FILE *file) {
    Text line = {0};
    size_t checks = 0;
    for (size_t i = 0; i < judgement->finding_count; i++) {
        const Row *row = judgement->findings[i].row;
        if (i && strcmp(row->host, judgement->findings[i - 1].row->host) != 0)
            checks = 0;
        if (test_of(row) == TEST_DEVICES && row->status == STATUS_OK && ++checks == 2)
            text_append(&line, "%s %s",
                        line.length ? "" : "Nodes with several checks, all counted:", row->host);
    }
    if (line.length)
        print_line(&line, file);
}

static size_t device_total(const Tally *tally) {
    return tally->devices[HEALTH_UNJUDGED] + tally->devices[HEALTH_PASS] + tally->devices[HEALTH_WARN] +
           tally->devices[HEALTH_FAIL];
}

static void append_summary(Text *line, const Judgement *judgement, const Tally *tally) {
    size_t devices = device_total(tally), hosts = judgement->host_count;
    text_append(line, "%s: %zu device%s on %zu node%s", health_name(judgement_verdict(judgement)), devices,
                plural(devices), hosts, plural(hosts));
}

/* Counts it, and appends it if it is among the first. */
static void append_cause(Text *line, size_t *count, const Subject *subject, const char *test,
                         const char *reason) {
    const Row *row = subject_row(subject);
    if ((*count)++ >= NAMED_CAUSES)
        return;
    text_append(line, "; %s", row->host);
    if (!subject->is_node)
        text_append(line, " %s:%.0f", row->backend, isnan(row->device_index) ? 0 : row->device_index);
    text_append(line, " %s: ", test);
    utf8_append_printable(line, reason, line->length + CAUSE_LIMIT);
}

void judgement_print_line(const Judgement *judgement, FILE *file) {
    Tally tally = tally_of(judgement);
    Health verdict = judgement_verdict(judgement);
    Text line = {0};
    append_summary(&line, judgement, &tally);
    if (judgement->of_host_count)
        text_append(&line, "; %s", judgement->host_count_reason.text);
    size_t count = 0;
    for (size_t s = 0; s < judgement->subject_count && verdict > HEALTH_PASS; s++) {
        const Subject *subject = &judgement->subjects[s];
        if (subject->gap.length)
            append_cause(&line, &count, subject, "evidence", subject->gap.data);
        for (const Finding *finding = subject->findings; finding < subject->findings + subject->count;
             finding++)
            if (finding->health == verdict)
                append_cause(&line, &count, subject, finding->row->variant, finding->complaint);
    }
    if (count > NAMED_CAUSES)
        text_append(&line, "; and %zu more", count - NAMED_CAUSES);
    print_line(&line, file);
}

void judgement_print(const Judgement *judgement, FILE *file) {
    Tally tally = tally_of(judgement);
    Health least = judgement->host_count > 1 ? HEALTH_WARN : HEALTH_UNJUDGED;
    for (size_t i = 0; i < judgement->subject_count; i++)
        if (judgement->subjects[i].health >= least)
            print_subject(&judgement->subjects[i], least, file);
    Text line = {0};
    append_summary(&line, judgement, &tally);
    text_append(&line, "; %zu pass, %zu warn, %zu fail", tally.devices[HEALTH_PASS],
                tally.devices[HEALTH_WARN], tally.devices[HEALTH_FAIL]);
    print_line(&line, file);
    if (judgement->of_host_count)
        fprintf(file, "Count of nodes: %s\n", judgement->host_count_reason.text);
    if (judgement->host_count > 1) {
        print_hosts(judgement, HEALTH_FAIL, "Nodes that fail:", file);
        print_hosts(judgement, HEALTH_WARN, "Nodes with warnings:", file);
    }
    print_repeated_hosts(judgement, file);
    if (tally.unjudged_rates)
        fprintf(file,
                "Rates with nothing to judge by: %zu. Give --baseline, or the files of similar nodes.\n",
                tally.unjudged_rates);
}

bool judgement_require_test(const Judgement *judgement, Error *error) {
    Tally tally = tally_of(judgement);
    return tally.checked_rows || error_set(error, ERROR_SYSTEM, "%s",
                                           device_total(&tally) ? "no test could run, for the reasons given"
                                                                : "no device to check");
}

void judgement_conclude(const Judgement *judgement, bool strict, Error *error) {
    Health verdict = judgement_verdict(judgement);
    if (verdict == HEALTH_FAIL)
        error_set(error, ERROR_WRONG, "the check failed");
    else if (verdict == HEALTH_WARN && strict)
        error_set(error, ERROR_WRONG, "the check gave warnings, and --strict was given");
}
