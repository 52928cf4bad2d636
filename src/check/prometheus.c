/* A judgement in Prometheus's text format. docs/fleet.md lists the metrics. */
#include "base/memory.h"
#include "src/check/tests.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Sample {
    Text labels;
    double value;
} Sample;

/* Prometheus refuses two samples with the same labels, which two checks of one node would give. So only the
 * worse is printed. */
typedef struct Gauge {
    const char *name, *help;
    bool lower_is_worse;
    Sample *samples;
    size_t count;
} Gauge;

static void add_label(Sample *sample, const char *name, const char *value) {
    Text printable = {0};
    utf8_append_printable(&printable, value, SIZE_MAX);
    text_append(&sample->labels, "%s%s=\"", sample->labels.length ? "," : "", name);
    for (const char *at = text_string(&printable); *at; at++)
        text_append(&sample->labels, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    text_append(&sample->labels, "\"");
    text_free(&printable);
}

static Sample *add_sample(Gauge *gauge, double value) {
    Sample *sample = MEMORY_APPEND(gauge->samples, gauge->count);
    sample->value = value;
    return sample;
}

/* Without a name, the test is the row's own. */
static Sample *add_test_sample(Gauge *gauge, double value, const Row *row, const char *name) {
    Sample *sample = add_sample(gauge, value);
    add_label(sample, "host", row->host);
    if (test_of(row) != TEST_DEVICES) {
        add_label(sample, "backend", row->backend);
        add_label(sample, "device",
                  label_printf("%.0f", isnan(row->device_index) ? 0 : row->device_index).text);
        add_label(sample, "model", row->device);
        add_label(sample, "id", row->device_id);
    }
    Text test = {0};
    test_describe(&test, row);
    add_label(sample, "test", name ? name : text_string(&test));
    text_free(&test);
    return sample;
}

static int by_labels(const void *left, const void *right) {
    return strcmp(text_string(&((const Sample *)left)->labels),
                  text_string(&((const Sample *)right)->labels));
}

/* And frees it. */
static void print_gauge(Gauge *gauge, FILE *file) {
    if (!gauge->count)
        return;
    fprintf(file, "# HELP gpubench_check_%s %s\n# TYPE gpubench_check_%s gauge\n", gauge->name, gauge->help,
            gauge->name);
    qsort(gauge->samples, gauge->count, sizeof(Sample), by_labels);
    for (Sample *sample = gauge->samples, *end = sample + gauge->count; sample < end; sample++) {
        if (sample + 1 < end && !by_labels(sample, sample + 1))
            sample[1].value = (gauge->lower_is_worse ? fmin : fmax)(sample->value, sample[1].value);
        else if (sample->labels.length)
            fprintf(file, "gpubench_check_%s{%s} %.10g\n", gauge->name, sample->labels.data, sample->value);
        else
            fprintf(file, "gpubench_check_%s %.10g\n", gauge->name, sample->value);
        text_free(&sample->labels);
    }
    free(gauge->samples);
}

static double level_of(Health health) {
    return (double)health - HEALTH_PASS;
}

enum { VERDICT, NODES, NODE_VERDICT, NODE_DATE, TEST_VERDICT, TEST_RATE, GAUGE_COUNT };

static void add_subject(Gauge gauges[GAUGE_COUNT], const Subject *subject) {
    const Row *first = subject_row(subject);
    add_label(add_sample(&gauges[NODE_VERDICT], level_of(subjects_verdict(subject, subject + 1))), "host",
              first->host);
    if (!isnan(test_date_seconds(first)))
        add_label(add_sample(&gauges[NODE_DATE], test_date_seconds(first)), "host", first->host);
    if (subject->gap.length)
        add_test_sample(&gauges[TEST_VERDICT], level_of(HEALTH_FAIL), first, "evidence");
    for (const Finding *finding = subject->findings; finding < subject->findings + subject->count;
         finding++) {
        const Row *row = finding->row;
        if (finding->health != HEALTH_UNJUDGED)
            add_test_sample(&gauges[TEST_VERDICT], level_of(finding->health), row, NULL);
        if (row->status == STATUS_OK && isfinite(row->rate))
            add_label(add_test_sample(&gauges[TEST_RATE], row->rate, row, NULL), "unit", row->unit);
    }
}

void judgement_print_prometheus(const Judgement *judgement, FILE *file) {
    Gauge gauges[GAUGE_COUNT] = {
        [VERDICT] = {"verdict", "The verdict on all the nodes: 0 is pass, 1 is warn and 2 is fail."},
        [NODES] = {"nodes", "How many nodes were judged."},
        [NODE_VERDICT] = {"node_verdict", "A node's verdict: 0 is pass, 1 is warn and 2 is fail."},
        [NODE_DATE] = {"node_timestamp_seconds", "When a node's check began.", .lower_is_worse = true},
        [TEST_VERDICT] = {"test_verdict", "A test's verdict: 0 is pass, 1 is warn and 2 is fail."},
        [TEST_RATE] = {"test_rate", "What a test measured, in the unit that its label names.",
                       .lower_is_worse = true},
    };
    add_sample(&gauges[VERDICT], level_of(judgement_verdict(judgement)));
    add_sample(&gauges[NODES], (double)judgement->host_count);
    for (size_t i = 0; i < judgement->subject_count; i++)
        add_subject(gauges, &judgement->subjects[i]);
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        print_gauge(&gauges[i], file);
}
