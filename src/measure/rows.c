#include "src/measure/rows.h"

#include "backends/threads.h"
#include "base/system.h"
#include "bench/user/user.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/pipeline_options.h"
#include "src/measure/settings.h"
#include "src/records/params.h"
#include "src/records/result_index.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Warn when rounds differ by more than this share. */
static const double DRIFT_SHARE = 0.15;

void rows_add_pair(Words *pairs, const char *key, const char *value, bool encoded) {
    Text pair = {0};
    text_append(&pair, "%s=", key);
    if (encoded)
        params_encode(&pair, value);
    else
        text_append(&pair, "%s", value);
    words_add(pairs, pair.data);
    text_free(&pair);
}

static void add_setting(Words *pairs, const Parameter *parameter, Setting setting, bool encoded) {
    Text value = {0};
    settings_append(&value, parameter, setting);
    rows_add_pair(pairs, parameter->name, text_string(&value), encoded);
    text_free(&value);
}

static void add_defines(Words *pairs, const char *defines, bool encoded) {
    Words each = {0};
    words_split(&each, defines, ' ');
    for (size_t i = 0; i < each.count && *defines; i++) {
        char *value = strchr(each.items[i], '=');
        *value++ = '\0';
        rows_add_pair(pairs, each.items[i], value, encoded);
    }
    words_free(&each);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void rows_settings(const Group *group, const Case *one, bool encoded, Words *pairs) {
    const Problem *problem = &group->problem;
    for (int i = 0; problem->workload->parameters[i].name; i++)
        if (problem->settings[i].given)
            add_setting(pairs, &problem->workload->parameters[i], problem->settings[i], encoded);
    if (problem->source && encoded)
        words_add(pairs, label_printf("input=%016" PRIx64, problem->source->hash).text);
    if (!problem->source && problem->seed != DEFAULT_SEED)
        words_add(pairs, label_printf("seed=%" PRIu64, problem->seed).text);
    if (one && one->isa != group->device->isa)
        words_add(pairs, label_printf("isa=%s", isa_name(one->isa)).text);
    if (one && one->variant->user)
        add_defines(pairs, one->variant->user->defines, encoded);
    if (one && one->config)
        rows_add_pair(pairs, "config", one->config, encoded);
    if (one)
        pipeline_options_describe(one->pipeline, pairs);
    if (group->kind->add_params)
        group->kind->add_params(group, one, encoded, pairs);
    if (pairs->count)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, by_text);
}

static const char *keep(Words *strings, const char *string) {
    words_add(strings, string);
    return strings->items[strings->count - 1];
}

const char *rows_keep_text(Words *strings, Text *text) {
    if (text->data)
        text_make_printable(text->data);
    const char *kept = keep(strings, text_string(text));
    text_free(text);
    return kept;
}

Row rows_identify(const Group *group, const Case *one, Words *strings) {
    const DeviceInfo *device = group->device;
    Row row = row_empty();
    row.workload = group->problem.workload->name;
    row.variant = one->variant->name;
    row.backend = backend_name(device->backend);
    row.device = device->name;
    row.device_index = (double)device->index;
    row.type = type_name(group->problem.type);
    row.size = keep(strings, label_shape(group->problem.shape).text);
    row.elements = (double)group->problem.elements;
    row.bytes = (double)problem_bytes(&group->problem);
    row.threads = one->threads ? (double)one->threads : NAN;
    row.block = one->block ? (double)one->block : NAN;
    row.pipeline = pipeline_mode_name(one->pipeline.mode);
    row.cache = one->cold ? "cold" : "warm";
    row.device_kind = device->is_gpu ? "gpu" : "cpu";
    row.device_id = device->id;
    row.host = system_host_name();
    row.driver = device->driver;
    row.version = GPUBENCH_VERSION;
    if (group->kind->identify)
        group->kind->identify(group, &row);

    Words pairs = {0};
    Text params = {0};
    rows_settings(group, one, true, &pairs);
    for (size_t i = 0; i < pairs.count; i++)
        text_append_item(&params, " ", pairs.items[i]);
    row.params = rows_keep_text(strings, &params);
    words_free(&pairs);

    row.date = keep(strings, row_date_now().text);
    return row;
}

Label rows_id(const Group *group, const Case *one) {
    Words strings = {0};
    Row row = rows_identify(group, one, &strings);
    Label id = case_id(&row);
    words_free(&strings);
    return id;
}

static void warn_of_timing(Text *warnings, const Findings *findings) {
    const Outcome *outcome = findings->outcome;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < outcome->round_count; i++) {
        least = fmin(least, outcome->rounds[i]);
        most = fmax(most, outcome->rounds[i]);
    }
    bool unsettled = outcome->sample_count < 5 ||
                     statistics_uncertainty(outcome->summary, outcome->sample_count) > STABLE_SHARE;
    if ((outcome->ran_out && unsettled) || outcome->round_count < (size_t)findings->timing.rounds)
        text_append_item(warnings, "; ",
                         "time ran out before the median was stable (try a larger --max-time)");
    else if (most - least > DRIFT_SHARE * outcome->summary.median)
        text_append_item(warnings, "; ",
                         "rounds differ by over 15%, so the machine is noisy (try more --rounds)");
    if (outcome->unheld)
        text_append_item(warnings, "; ",
                         "launch time is included, since the stream could not be held (a profiler, or "
                         "CUDA_LAUNCH_BLOCKING?)");
    if (outcome->has_broken_clock)
        text_append_item(
            warnings, "; ",
            "timed by the host's clock, launch time included, since the device's timer is broken");
    if (outcome->throttling)
        text_append_item(warnings, "; ", label_printf("throttled by %s", outcome->throttling).text);
}

static bool is_streamed(const Group *group, const Case *one) {
    return one->pipeline.mode && problem_is_streamed(&group->problem);
}

static const char *flags_for(const Group *group, const Case *one, const JobNotes *notes, Words *strings) {
    Text flags = {0};
    if (one->variant->flags & VARIANT_TUNED)
        text_append_item(&flags, " ", FLAG_TUNED);
    if (one->variant->flags & VARIANT_SOURCE)
        text_append_item(&flags, " ", FLAG_ADDED);
    if (is_streamed(group, one))
        text_append_item(&flags, " ", FLAG_STREAMED);
    if (notes->hierarchy)
        text_append_item(&flags, " ", notes->hierarchy == HIERARCHY_LATENCY ? FLAG_LATENCY : FLAG_BANDWIDTH);
    if (notes->hierarchy && group->problem.elements >= 2 * device_last_cache_bytes(group->device))
        text_append_item(&flags, " ", FLAG_PAST_CACHES);
    return rows_keep_text(strings, &flags);
}

static const char *warnings_for(const Group *group, const Case *one, const Findings *findings,
                                Words *strings) {
    Text warnings = {0};
    if (findings->timing.is_profiled)
        text_append(&warnings, "one first call under --profile, so the time is not a measurement");
    else if (!group->problem.is_timed_once)
        warn_of_timing(&warnings, findings);
    if (*findings->outcome->energy.why_unknown)
        text_append_item(&warnings, "; ", findings->outcome->energy.why_unknown);
    if (findings->outcome->verdict.caveat)
        text_append_item(&warnings, "; ", findings->outcome->verdict.caveat);
    if (findings->outcome->notes.caveat)
        text_append_item(&warnings, "; ", findings->outcome->notes.caveat);
    if (one->threads > threads_available())
        text_append_item(&warnings, "; ", "more threads than cores (try fewer --threads)");
    if (group->kind->add_warnings)
        group->kind->add_warnings(group, &findings->outcome->profile, &warnings);
    if (is_streamed(group, one))
        text_append_item(&warnings, "; ", "the input is streamed from its file, and reading it is timed");
    if (!error_ok(&findings->ceiling_fault))
        text_append_item(&warnings, "; ", findings->ceiling_fault.text);
    return rows_keep_text(strings, &warnings);
}

Status rows_status(const Error *failure) {
    if (error_ok(failure))
        return STATUS_OK;
    return failure->kind == ERROR_LIMIT   ? STATUS_SKIPPED
           : failure->kind == ERROR_WRONG ? STATUS_WRONG
                                          : STATUS_ERROR;
}

static void add_profile(Row *row, const Group *group, const Profile *profile, Words *strings) {
    row->upload_ns = round(profile->stage_ns[STAGE_UPLOAD]);
    row->compute_ns = round(profile->stage_ns[STAGE_COMPUTE]);
    row->download_ns = round(profile->stage_ns[STAGE_DOWNLOAD]);
    row->merge_ns = round(profile->stage_ns[STAGE_MERGE]);
    row->exchange_ns = round(profile->exchange_ns);
    row->chunks = profile->traffic.chunks ? (double)profile->traffic.chunks : NAN;
    if (group->kind->complete_row)
        group->kind->complete_row(group, profile, row, strings);
}

static int decimals_for(double nanoseconds) {
    return nanoseconds < 10 ? 4 : nanoseconds < 1e4 ? 2 : 0;
}

Row rows_make(const Group *group, const Case *one, const Findings *findings, Words *strings) {
    const Outcome *outcome = findings->outcome;
    Row row = rows_identify(group, one, strings);
    row.library = outcome->notes.library[0] || !(one->variant->flags & VARIANT_LIBRARY)
                      ? outcome->notes.library
                      : row.variant;
    row.config = outcome->notes.config[0] || !one->config ? outcome->notes.config : one->config;
    if (one->variant->user)
        row.source = keep(strings, label_printf("%016" PRIx64, one->variant->user->hash).text);
    row.flags = flags_for(group, one, &outcome->notes, strings);
    row.status = rows_status(&outcome->failure);
    Text text = {0};
    if (row.status == STATUS_OK || row.status == STATUS_WRONG) {
        row.answer = outcome->verdict.answer;
        row.error = isfinite(outcome->verdict.error) ? outcome->verdict.error : NAN;
    }
    if (row.status != STATUS_OK) {
        text_append(&text, "%s", outcome->failure.text);
        row.reason = rows_keep_text(strings, &text);
        return row;
    }
    row.median_ns = outcome->summary.median;
    row.min_ns = outcome->summary.least;
    row.q1_ns = outcome->summary.q1;
    row.q3_ns = outcome->summary.q3;
    row.samples = (double)outcome->sample_count;
    for (size_t i = 0; i < outcome->round_count; i++)
        text_append_item(&text, " ",
                         label_printf("%.*f", decimals_for(outcome->rounds[i]), outcome->rounds[i]).text);
    row.rounds_ns = rows_keep_text(strings, &text);
    row.cycles = outcome->notes.gigahertz > 0 ? row.median_ns * outcome->notes.gigahertz : NAN;
    if (outcome->energy.watts > 0) {
        row.joules = outcome->energy.joules;
        row.watts = outcome->energy.watts;
    }
    row.setup_ns = round(outcome->setup_ns);
    add_profile(&row, group, &outcome->profile, strings);
    row.unit = group->problem.work.unit;
    row.rate = row.median_ns > 0 && group->problem.work.amount > 0
                   ? group->problem.work.amount / row.median_ns
                   : NAN;
    row.ceiling = findings->ceiling;
    row.of_peak = row.rate / row.ceiling;
    row.reason = warnings_for(group, one, findings, strings);
    return row;
}
