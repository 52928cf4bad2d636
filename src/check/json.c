/* A judgement as JSON. docs/fleet.md has the layout. */
#include "src/records/json.h"
#include "src/check/tests.h"

#include <math.h>

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *verdict(Health health) {
    return health == HEALTH_UNJUDGED ? json_null() : json_string(health_name(health));
}

static json_t *describe_finding(const Finding *finding) {
    const Row *row = finding->row;
    Text name = {0};
    test_describe(&name, row);
    json_t *test =
        json_pack("{so so ss so so so}", "test", json_text(name.data), "verdict", verdict(finding->health),
                  "status", status_name(row->status), "rate", number(row->rate), "unit", json_text(row->unit),
                  "reason", json_text(finding->reason));
    text_free(&name);
    return test;
}

static void add_tests(json_t *tests, const Subject *subject) {
    for (size_t i = 0; i < subject->count; i++)
        json_array_append_new(tests, describe_finding(&subject->findings[i]));
    if (subject->gap.length)
        json_array_append_new(tests, json_pack("{ss ss ss sn ss so}", "test", "evidence", "verdict", "fail",
                                               "status", "error", "rate", "unit", "", "reason",
                                               json_text(subject->gap.data)));
}

static json_t *describe_device(const Subject *subject) {
    const Row *row = subject_row(subject);
    json_t *tests = json_array();
    add_tests(tests, subject);
    json_int_t index = fabs(row->device_index) < INT32_MAX ? (json_int_t)row->device_index : 0;
    return json_pack("{so sI so so so so so}", "backend", json_text(row->backend), "index", index, "model",
                     json_text(row->device), "id", json_text(row->device_id), "driver",
                     json_text(row->driver), "verdict", verdict(subject->health), "tests", tests);
}

static json_t *describe_node(const Subject *first, const Subject *end) {
    json_t *tests = json_array(), *devices = json_array();
    for (const Subject *subject = first; subject < end; subject++) {
        if (subject->is_node)
            add_tests(tests, subject);
        else
            json_array_append_new(devices, describe_device(subject));
    }
    return json_pack("{so so so so so}", "host", json_text(subject_row(first)->host), "date",
                     json_text(subject_row(first)->date), "verdict", verdict(subjects_verdict(first, end)),
                     "tests", tests, "devices", devices);
}

void judgement_print_json(const Judgement *judgement, FILE *file) {
    json_t *nodes = json_array();
    for (const Subject *first = judgement->subjects, *end;
         first < judgement->subjects + judgement->subject_count; first = end) {
        end = judgement_end_of_host(judgement, first);
        json_array_append_new(nodes, describe_node(first, end));
    }
    json_t *all = json_pack("{so ss so}", "verdict", verdict(judgement_verdict(judgement)), "reason",
                            judgement->host_count_reason.text, "nodes", nodes);
    json_dumpf(all, file, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
    fputc('\n', file);
    json_decref(all);
}
