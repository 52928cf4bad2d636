#include "src/measure/spread.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "base/system.h"
#include "src/measure/rig_kind.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every rank makes all of a problem this small, so that its merged answer is checked too. */
enum { SMALL_PROBLEM = 16 << 20 };

static const Ranks *ranks_of(const Spread *spread) {
    return spread->group->ranks;
}

static bool has_part(const Spread *spread) {
    return ranks_of(spread)->rank < spread->part_count;
}

static bool is_merged(const Spread *spread, int port) {
    return spread->division.merged[port] && spread->part_count > 1;
}

static bool plan_parts(Spread *spread, Error *error) {
    int ranks = ranks_of(spread)->count;
    Error why = {0};
    if (!split_divide(&spread->whole, &spread->division, &why)) {
        spread->division = (Division){1};
        if (ranks > 1)
            return error_set(error, why.kind, "%s", why.text);
    }
    const Splitting *splitting = spread->whole.workload->splitting;
    spread->holds_whole = !splitting || !splitting->fills_parts || spread->whole.source ||
                          problem_bytes(&spread->whole) <= SMALL_PROBLEM;
    if (spread->holds_whole && !spread->whole.workload->fill(&spread->whole, error))
        return false;
    uint64_t units = spread->division.units, grain = size_max(spread->division.grain, 1);
    spread->part_count = (int)size_max(size_min(units, (uint64_t)ranks), 1);
    spread->parts = memory_new((size_t)spread->part_count, sizeof(Part));
    grain = units / (uint64_t)ranks >= 64 * grain ? grain : 1;
    for (int i = 0; i < spread->part_count && error_ok(error); i++) {
        Range range = range_part(units, grain, i, spread->part_count);
        split_part(&spread->whole, &spread->division, range.begin, range.end - range.begin, &spread->parts[i],
                   error);
    }
    return error_ok(error);
}

static void open_own_part(Spread *spread, Error *error) {
    const Part *part = &spread->parts[ranks_of(spread)->rank];
    spread->own = *spread->group;
    spread->own.ranks = NULL;
    spread->own.problem = part->problem;
    for (int port = 0; port < PROBLEM_PORTS && spread->holds_whole; port++)
        if (spread->whole.inputs[port].data)
            spread->own.problem.inputs[port].data =
                (const char *)spread->whole.inputs[port].data + part->input_offsets[port];
    (spread->holds_whole ? rig_open_borrowed : rig_open)(&spread->rig, spread->machine, &spread->own);
    if (!error_ok(&spread->rig.failure))
        error_set(error, spread->rig.failure.kind, "%s", spread->rig.failure.text);
}

static void make_room_for_pieces(Spread *spread, Error *error) {
    Problem *whole = &spread->whole;
    spread->pieces = memory_new((size_t)spread->part_count, sizeof(Piece));
    for (int i = 0; i < spread->part_count; i++)
        spread->pieces[i] =
            (Piece){spread->parts[i].first, spread->parts[i].count, &spread->parts[i].problem};
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        if (is_merged(spread, port))
            spread->outputs[port] = problem_allocate(whole, whole->outputs[port].bytes, error);
        for (int i = 0; i < spread->part_count && is_merged(spread, port); i++)
            spread->pieces[i].outputs[port] =
                problem_allocate(whole, spread->parts[i].problem.outputs[port].bytes, error);
    }
}

static void open_spread(Spread *spread, Error *error) {
    spread->whole = spread->group->problem;
    if (!plan_parts(spread, error))
        return;
    if (has_part(spread))
        open_own_part(spread, error);
    if (ranks_of(spread)->rank == 0)
        make_room_for_pieces(spread, error);
}

static void close_spread(Spread *spread) {
    if (spread->rig.kind)
        rig_close(&spread->rig);
    problem_release(&spread->whole);
    free(spread->parts);
    free(spread->pieces);
}

static double slowest(const Ranks *ranks, double mine) {
    double *all = memory_new((size_t)ranks->count, sizeof *all), most = 0;
    ranks->share(&mine, all, sizeof mine);
    for (int i = 0; i < ranks->count; i++)
        most = fmax(most, all[i]);
    free(all);
    return most;
}

static void join_checksums(Spread *spread, uint64_t mine) {
    const Ranks *ranks = ranks_of(spread);
    uint64_t *all = memory_new((size_t)ranks->count, sizeof *all);
    ranks->share(&mine, all, sizeof mine);
    spread->checksum = random_hash(all, (uint64_t)ranks->count * sizeof *all, 0);
    free(all);
}

static void begin(Spread *spread, Order order, Error *error) {
    spread->has_begun =
        has_part(spread) && rig_begin_as(&spread->rig, &spread->own.cases[order.number], order.flag, error);
    spread->setup_ns = slowest(ranks_of(spread), spread->rig.setup_ns);
}

/* Brings one output of every part to rank 0: to its piece if it is merged, else to its place in the whole. */
static void gather(Spread *spread, int port) {
    const Ranks *ranks = ranks_of(spread);
    const void *mine = spread->rig.results[port];
    if (ranks->rank > 0 && has_part(spread))
        ranks->send(0, mine, spread->own.problem.outputs[port].bytes);
    for (int i = 0; ranks->rank == 0 && i < spread->part_count; i++) {
        const Part *part = &spread->parts[i];
        void *place = is_merged(spread, port) ? (void *)spread->pieces[i].outputs[port]
                                              : (char *)spread->outputs[port] + part->output_offsets[port];
        if (i > 0)
            ranks->receive(i, place, part->problem.outputs[port].bytes);
        else if (part->problem.outputs[port].bytes)
            memcpy(place, mine, part->problem.outputs[port].bytes);
    }
}

static void merge(Spread *spread) {
    const Ranks *ranks = ranks_of(spread);
    const Splitting *splitting = spread->whole.workload->splitting;
    const Port *inputs = spread->rig.problem.inputs;
    uint64_t note = 0, *notes = memory_new((size_t)ranks->count, sizeof *notes);
    if (has_part(spread) && splitting->note)
        note = splitting->note(&spread->rig.problem, (const void *const[]){inputs[0].data, inputs[1].data});
    ranks->share(&note, notes, sizeof note);
    for (int port = 0; port < PROBLEM_PORTS; port++)
        if (is_merged(spread, port))
            gather(spread, port);
    for (int i = 0; ranks->rank == 0 && i < spread->part_count; i++)
        spread->pieces[i].note = notes[i];
    if (ranks->rank == 0)
        splitting->merge(&spread->whole, spread->pieces, (size_t)spread->part_count, spread->outputs);
    free(notes);
}

/* Outputs that need no merge stay on their ranks, as they would in an application. */
static void run(Spread *spread, Error *error) {
    const Ranks *ranks = ranks_of(spread);
    bool merges = is_merged(spread, 0) || is_merged(spread, 1);
    if (spread->has_begun && spread->rig.current->cold)
        spread->rig.kind->evict(&spread->rig);
    for (int i = 0; i < spread->rig.opened_count; i++)
        queue_finish(device_queue(spread->rig.opened[i]->device, 0));
    ranks->barrier();
    double own_ns = spread->has_begun ? rig_run(&spread->rig) : 0, start = system_now_ns();
    if (spread->has_begun && (merges || !rig_ok(&spread->rig)))
        rig_fetch(&spread->rig, error);
    double fetch_ns = slowest(ranks, merges ? system_now_ns() - start : 0),
           slowest_ns = slowest(ranks, own_ns);
    bool all_ran = ranks_agree(ranks, error);
    start = system_now_ns();
    if (all_ran && merges)
        merge(spread);
    double exchange_ns = merges ? fetch_ns + system_now_ns() - start : 0;
    size_t count = spread->run_count;
    *MEMORY_APPEND(spread->slowest_ns, count) = slowest_ns;
    *MEMORY_APPEND(spread->exchange_ns, spread->run_count) = exchange_ns;
}

static void poison(Spread *spread, uint8_t byte) {
    if (spread->has_begun)
        rig_poison(&spread->rig, byte);
    for (int port = 0; port < PROBLEM_PORTS; port++)
        if (spread->outputs[port])
            memset(spread->outputs[port], byte, spread->whole.outputs[port].bytes);
}

static void check(Spread *spread, bool needs_outputs, Error *error) {
    const Ranks *ranks = ranks_of(spread);
    Problem *whole = &spread->whole;
    bool gathers = spread->holds_whole || needs_outputs, is_complete = true;
    spread->verdict = (Verdict){0};
    if (spread->has_begun && spread->holds_whole)
        rig_fetch(&spread->rig, error);
    else if (spread->has_begun)
        rig_check(&spread->rig, &spread->verdict, error);
    for (int port = 0; port < PROBLEM_PORTS && ranks->rank == 0; port++) {
        if (gathers && !spread->outputs[port])
            spread->outputs[port] = problem_allocate(whole, whole->outputs[port].bytes, error);
        is_complete &= gathers || is_merged(spread, port) || !whole->outputs[port].bytes;
    }
    double worst = slowest(ranks, spread->verdict.error);
    if (!ranks_agree(ranks, error))
        return;
    for (int port = 0; port < PROBLEM_PORTS && gathers; port++)
        if (!is_merged(spread, port))
            gather(spread, port);
    bool can_describe = whole->reference || is_merged(spread, 0);
    if (ranks->rank == 0 && is_complete && can_describe)
        whole->workload->check(whole, (const void *const *)spread->outputs, &spread->verdict);
    else if (spread->part_count > 1)
        snprintf(spread->verdict.answer, sizeof spread->verdict.answer, "right on %d ranks",
                 spread->part_count);
    spread->verdict.error = fmax(spread->verdict.error, worst);
}

static void end(Spread *spread, bool is_spoiled, Error *error) {
    Error own = {is_spoiled ? ERROR_WRONG : ERROR_NONE};
    if (spread->has_begun && !rig_end(&spread->rig, &own) && !is_spoiled)
        *error = own;
    spread->has_begun = false;
    free(spread->slowest_ns);
    free(spread->exchange_ns);
    spread->slowest_ns = spread->exchange_ns = NULL;
    spread->run_count = 0;
}

static void obey_alone(Rig *rig, Order order) {
    if (order.verb == VERB_GUARDS)
        rig->kind->test_guards(rig);
    else if (order.number)
        rig_alter_inputs(rig);
    else
        rig_touch(rig, order.flag);
}

void spread_obey(Spread *spread, Order order, Error *error) {
    const Ranks *ranks = ranks_of(spread);
    Rig *rig = &spread->rig;
    Error own = {0};
    switch (order.verb) {
    case VERB_OPEN:
        open_spread(spread, &own);
        join_checksums(spread, rig->input_checksum);
        break;
    case VERB_BEGIN:
        begin(spread, order, &own);
        break;
    case VERB_POISON:
        poison(spread, (uint8_t)order.number);
        break;
    case VERB_FLIP:
    case VERB_GUARDS:
        if (spread->has_begun) {
            obey_alone(rig, order);
            rig_settle(rig, &own);
        }
        break;
    case VERB_RUN:
        run(spread, &own);
        break;
    case VERB_CHECKSUM:
        join_checksums(spread, spread->has_begun ? rig->kind->checksum(rig, order.flag) : 0);
        break;
    case VERB_CHECK:
        check(spread, order.flag, &own);
        break;
    case VERB_END:
        end(spread, order.flag, &own);
        break;
    default:
        close_spread(spread);
    }
    /* A run and a check have agreed already. */
    if (order.verb != VERB_RUN && order.verb != VERB_CHECK)
        ranks_agree(ranks, &own);
    if (!error_ok(&own))
        error_set(error, own.kind, "%s", own.text);
}
