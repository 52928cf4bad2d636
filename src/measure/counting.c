#include "src/measure/counting.h"

#include "backends/cupti.h"
#include "backends/occupancy.h"
#include "base/memory.h"
#include "src/explain/metrics.h"
#include "src/explain/sentence.h"
#include "src/measure/rows.h"

#include <stdlib.h>

/* A CPU's events take turns on its counters, every few milliseconds. */
static const double CPU_COUNTING_NS = 50e6;
enum { MOST_COLD_RUNS = 20 };

static double least_bytes(const Problem *problem) {
    return problem->work.memory.amount > 0 ? problem->work.memory.amount : (double)problem_bytes(problem);
}

static double repeats_of(const Fixture *fixture) {
    return (double)size_max(fixture->notes.repeats, 1);
}

typedef struct Logging {
    LaunchLog log;
    bool uses_cupti;
    Error *why;
} Logging;

static void start_logging(void *context) {
    Logging *logging = context;
    logging->uses_cupti = logging->uses_cupti && cupti_log_launches(&logging->log, logging->why);
    if (!logging->uses_cupti)
        queue_log_launches(&logging->log);
}

static void stop_logging(void *context) {
    if (((Logging *)context)->uses_cupti)
        cupti_stop_logging();
    queue_log_launches(NULL);
}

/* A library's launches and those of a user's CUDA code do not go through our queues. */
static void count_launches(Fixture *fixture, Figures *figures, Error *why) {
    const Device *device = fixture->device;
    bool is_cuda = device->info.backend == BACKEND_CUDA;
    Logging logging = {
        .uses_cupti = is_cuda && (fixture->current->variant->flags & (VARIANT_LIBRARY | VARIANT_USER)), why};
    fixture_repeat(fixture, 1, &(Bracket){start_logging, stop_logging, &logging});
    const Launched *main = launch_log_main(&logging.log);
    bool is_partial = (fixture->current->variant->flags & VARIANT_LIBRARY) && !logging.uses_cupti;
    if (!main || is_partial || !fixture_ok(fixture))
        return;
    double *of = figures->of;
    figures->kernel = main->name;
    of[FIGURE_LAUNCHES] = (double)logging.log.launches;
    of[FIGURE_THREADS] = (double)logging.log.threads;
    of[FIGURE_BLOCKS] = (double)main->blocks;
    of[FIGURE_BLOCK] = (double)main->threads;
    KernelNeeds needs = {.static_shared_bytes = (int)main->static_shared_bytes};
    Multiprocessor limits;
    if (is_cuda && occupancy_ask(device, main, &needs, &limits)) {
        Occupancy occupancy = occupancy_find(main, needs, limits, device->info.units);
        of[FIGURE_REGISTERS] = needs.registers;
        of[FIGURE_LOCAL_BYTES] = needs.local_bytes;
        of[FIGURE_OCCUPANCY] = occupancy.share;
        figures->occupancy_limit = label_printf("%s", occupancy.limit ? occupancy.limit : "");
    }
    of[FIGURE_SHARED_BYTES] = (double)main->dynamic_shared_bytes + needs.static_shared_bytes;
}

static void count_on_card(Fixture *fixture, Figures *figures, Error *why) {
    double values[GPU_METRIC_COUNT];
    Error own = {0};
    CuptiSession *session = cupti_open(fixture->device, gpu_metrics, GPU_METRIC_COUNT, &own);
    while (cupti_needs_pass(session) && fixture_ok(fixture)) {
        fixture_evict(fixture);
        fixture_repeat(fixture, 1, &(Bracket){cupti_begin_pass, cupti_end_pass, session});
    }
    cupti_close(session, values);
    metrics_from_gpu(figures, values, repeats_of(fixture), least_bytes(&fixture->problem));
    if (!error_ok(&own))
        *why = own;
}

static void count_on_host(Fixture *fixture, double run_ns, Figures *figures, Error *why) {
    PerfEvents events = perf_events_open(why);
    Bracket bracket = {perf_events_start, perf_events_stop, &events};
    /* Whatever comes between two runs must stay outside the bracket. */
    bool is_singly = fixture->current->cold || fixture->current->variant->restore;
    int runs = (int)ceil(CPU_COUNTING_NS / fmax(run_ns, 100));
    runs = is_singly && runs > MOST_COLD_RUNS ? MOST_COLD_RUNS : runs;
    double elapsed_ns = 0, counts[PERF_EVENT_COUNT];
    for (int span = 0; span < (is_singly ? runs : 1); span++) {
        fixture_evict(fixture);
        elapsed_ns += fixture_repeat(fixture, is_singly ? 1 : runs, &bracket);
    }
    perf_events_close(&events, counts);
    /* Around short spans, the switching would pass for work. */
    metrics_from_cpu(figures, counts, runs * repeats_of(fixture), least_bytes(&fixture->problem),
                     is_singly && run_ns < 1e6 ? NAN : elapsed_ns);
}

void counting_measure(Fixture *fixture, const Case *one, Counted *counted, Error *failure) {
    const DeviceInfo *info = &fixture->device->info;
    Figures *figures = &counted->figures;
    *figures = figures_unknown();
    if (!fixture_begin(fixture, one, failure))
        return;
    double run_ns = fixture_run(fixture);
    run_ns = run_ns < CPU_COUNTING_NS ? fmin(run_ns, fixture_run(fixture)) : run_ns;
    figures->of[FIGURE_CORES] = one->threads ? one->threads : info->units;
    if (ON_KERNELS & 1 << info->backend)
        count_launches(fixture, figures, &counted->why_partial);
    fixture_poison(fixture, 0xff);
    if (info->backend == BACKEND_CUDA)
        count_on_card(fixture, figures, &counted->why_partial);
    else if (!info->is_gpu)
        count_on_host(fixture, run_ns, figures, &counted->why_partial);
    else
        error_set(&counted->why_partial, ERROR_LIMIT,
                  "OpenCL has none for GPUs (on an NVIDIA card, use --backend=cuda)");
    /* What was counted must have been right too. */
    if (isfinite(figures->of[FIGURE_INSTRUCTIONS]) || isfinite(figures->of[FIGURE_BUSY_CORES]))
        fixture_check(fixture, &(Verdict){0}, failure);
    fixture_end(fixture, failure);
}

void counting_place(Ceilings *ceilings, Machine *machine, const Group *group, const Case *one,
                    double median_ns, Figures *figures) {
    Work work = group->problem.work;
    if (one->variant->adjust_work)
        one->variant->adjust_work(&group->problem, group->device, &work);
    Conditions conditions = {group->device, one->threads, one->cold ? 0 : problem_bytes(&group->problem)};
    bool is_whole_run = !group->problem.workload->is_probe;
    const struct {
        Figure figure;
        Demand demand;
    } shares[] = {{FIGURE_OF_MEMORY, work.memory},
                  {FIGURE_OF_ARITHMETIC, work.arithmetic},
                  {FIGURE_LAUNCH_SHARE,
                   {is_whole_run && figures->of[FIGURE_LAUNCHES] > 0 ? CEILING_LAUNCH : CEILING_NONE,
                    figures->of[FIGURE_LAUNCHES]}}};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        Work one_demand = {1, .memory = shares[i].demand};
        double share =
            1 / ceilings_rate(ceilings, machine, conditions, one_demand, NAN, &(Error){0}) / median_ns;
        /* Launches overlap, so many cost less than as many single ones. Any other excess is the ceiling's
         * fault. */
        figures->of[shares[i].figure] =
            share > CEILING_HIGHEST_SHARE ? shares[i].figure == FIGURE_LAUNCH_SHARE ? 1 : NAN : share;
    }
}

static bool is_our_rung(const Case *one) {
    return !(one->variant->flags & (VARIANT_LIBRARY | VARIANT_USER | VARIANT_STEP_BACK | VARIANT_APART));
}

/* Our rungs that ran under the case's conditions, from the lowest up, one for each variant; those before
 * `end`. */
static size_t list_rungs(const Group *group, const Rung rungs[], const Case *one, const Case *end,
                         const Rung *found[]) {
    size_t count = 0;
    const Case *last = NULL;
    for (const Case *other = group->cases; other < end; other++) {
        const Rung *rung = &rungs[other - group->cases];
        if (rung->row->status != STATUS_OK || other->variant == one->variant || !is_our_rung(other) ||
            !cases_share_conditions(other, one))
            continue;
        if (!last || last->variant != other->variant)
            count++;
        else if (other->block != one->block || other->isa != one->isa)
            continue;
        found[count - 1] = rung;
        last = other;
    }
    return count;
}

static const char *add_warning(const Row *row, const Error *why, Words *strings) {
    Text reason = {0};
    text_append(&reason, "%s%sno counters: ", row->reason, *row->reason ? "; " : "");
    /* A semicolon would start another warning. */
    for (const char *letter = why->text; *letter; letter++)
        text_append(&reason, "%c", *letter == ';' ? ',' : *letter);
    return rows_keep_text(strings, &reason);
}

void counting_explain(const Group *group, const Counted counted[], Row rows[], Words *strings) {
    Rung *rungs = memory_new(group->case_count, sizeof *rungs);
    const Rung **others = memory_new(group->case_count, sizeof(const Rung *));
    for (size_t i = 0; i < group->case_count; i++)
        rungs[i] = (Rung){&rows[i], counted[i].figures};
    for (size_t i = 0; i < group->case_count; i++) {
        const Case *one = &group->cases[i];
        if (rows[i].status != STATUS_OK)
            continue;
        bool is_users = one->variant->flags & VARIANT_USER;
        size_t count =
            list_rungs(group, rungs, one, is_users ? group->cases + group->case_count : one, others);
        Text text = {0};
        sentence_write(&text, &rungs[i], count && !is_users ? others[count - 1] : NULL, others,
                       is_users ? count : 0);
        rows[i].explanation = rows_keep_text(strings, &text);
        figures_encode(&text, &counted[i].figures);
        rows[i].counters = rows_keep_text(strings, &text);
        if (!error_ok(&counted[i].why_partial))
            rows[i].reason = add_warning(&rows[i], &counted[i].why_partial, strings);
    }
    free(others);
    free(rungs);
}
