/* The rig for a problem that is spread over ranks. Rank 0 runs the ordinary runner, and tells the others each
 * step before it takes it; all then take it together (spread.c). */
#include "src/measure/rig_kind.h"

#include "base/memory.h"
#include "base/random.h"
#include "src/measure/spread.h"

#include <stdlib.h>

static void command(Rig *rig, Order order, Error *error) {
    rig->group->ranks->broadcast(&order, sizeof order);
    spread_obey(rig->state, order, error);
}

static Spread *spread_of(const Rig *rig) {
    return rig->state;
}

static void open_spread(Rig *rig) {
    Spread *spread = rig->state = memory_new(1, sizeof *spread);
    *spread = (Spread){rig->group, rig->machine};
    command(rig, (Order){VERB_OPEN, rig->group->number}, &rig->failure);
    rig->input_checksum = spread->checksum;
}

static void close_spread(Rig *rig) {
    if (rig->state)
        command(rig, (Order){VERB_CLOSE}, &(Error){0});
    free(rig->state);
}

static void begin(Rig *rig) {
    unsigned flags = (rig->is_untimed ? BEGIN_UNTIMED : 0) | (rig->has_altered_inputs ? BEGIN_ALTERED : 0);
    command(rig, (Order){VERB_BEGIN, (size_t)(rig->current - rig->group->cases), flags}, &rig->fault);
    rig->setup_ns = spread_of(rig)->setup_ns;
    rig->notes = spread_of(rig)->rig.notes;
}

static void poison(Rig *rig, uint8_t byte) {
    command(rig, (Order){VERB_POISON, byte}, &rig->fault);
}

static void flip_bits(Rig *rig, Side side, uint32_t mask) {
    command(rig, (Order){VERB_FLIP, mask, side}, &rig->fault);
}

static uint64_t checksum(Rig *rig, Side side) {
    command(rig, (Order){VERB_CHECKSUM, .flag = side}, &rig->fault);
    return spread_of(rig)->checksum;
}

static void test_guards(Rig *rig) {
    command(rig, (Order){VERB_GUARDS}, &rig->fault);
}

static double run(Rig *rig) {
    const Spread *spread = rig->state;
    command(rig, (Order){VERB_RUN}, &rig->fault);
    return spread->slowest_ns[spread->run_count - 1] + spread->exchange_ns[spread->run_count - 1];
}

static void fetch(Rig *rig) {
    command(rig, (Order){VERB_CHECK, .flag = rig->needs_results}, &rig->fault);
    for (int i = 0; i < PROBLEM_PORTS; i++)
        rig->results[i] = spread_of(rig)->outputs[i];
}

static void judge(Rig *rig, Verdict *verdict) {
    *verdict = spread_of(rig)->verdict;
}

static void profile(Rig *rig, Profile *found, Timeline *timeline) {
    (void)timeline;
    Spread *spread = rig->state;
    found->stage_ns[STAGE_COMPUTE] = statistics_summarise(spread->slowest_ns, spread->run_count).median;
    found->exchange_ns = statistics_summarise(spread->exchange_ns, spread->run_count).median;
}

static void end(Rig *rig, bool is_spoiled) {
    command(rig, (Order){VERB_END, .flag = is_spoiled}, &rig->fault);
}

const RigKind ranks_rig = {open_spread, close_spread, begin, poison,      flip_bits, run,     NULL,
                           NULL,        checksum,     fetch, test_guards, judge,     profile, end};

void rig_serve(const CaseList *list, const Ranks *ranks, Machine *machine) {
    Spread *spread = memory_new(1, sizeof *spread);
    for (Order order; ranks->broadcast(&order, sizeof order), order.verb != VERB_DISMISS;) {
        if (order.verb == VERB_OPEN)
            *spread = (Spread){&list->groups[order.number], machine};
        spread_obey(spread, order, &(Error){0});
    }
    free(spread);
}

void rig_dismiss(const Ranks *ranks) {
    ranks->broadcast(&(Order){VERB_DISMISS}, sizeof(Order));
}

bool rig_compare_lists(const CaseList *list, const Ranks *ranks, Error *error) {
    uint64_t mine = list->case_count;
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
        const Problem *problem = &group->problem;
        uint64_t facts[] = {group->device->backend, group->case_count, problem->type, problem->elements,
                            problem->source ? problem->source->hash : problem->seed};
        mine = random_hash(facts, sizeof facts, mine);
    }
    uint64_t first = mine;
    ranks->broadcast(&first, sizeof first);
    if (mine != first)
        error_set(
            error, ERROR_SYSTEM,
            "its devices or its input differ from rank 0's; give --backend and --size, or the same file");
    return ranks_agree(ranks, error);
}
