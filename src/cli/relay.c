/* Carries `run`'s rows and timelines from the runner, in a worker process, to the supervisor. */
#include "src/cli/isolation.h"

#include "base/memory.h"

#include <stdlib.h>

static void put_row(Packet *packet, const Row *row) {
    packet_put(packet, row, sizeof *row);
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++)
        if (column->kind == COLUMN_TEXT)
            packet_put_text(packet, row_text(row, column, &(Label){{0}}));
}

static void take_row(Packet *packet, Row *row) {
    packet_take(packet, row, sizeof *row);
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++)
        if (column->kind == COLUMN_TEXT)
            row_set_text(row, column, packet_take_text(packet));
}

static void put_timeline(Packet *packet, const Timeline *timeline) {
    packet_put(packet, &timeline->count, sizeof timeline->count);
    for (size_t i = 0; i < timeline->count; i++) {
        packet_put(packet, &timeline->events[i], sizeof timeline->events[i]);
        packet_put_text(packet, timeline->events[i].name);
    }
}

static void take_timeline(Packet *packet, Timeline *timeline) {
    size_t count;
    packet_take(packet, &count, sizeof count);
    while (timeline->count < count) {
        TraceEvent *event = MEMORY_APPEND(timeline->events, timeline->count);
        packet_take(packet, event, sizeof *event);
        event->name = packet_take_text(packet);
    }
}

static void announce(void *isolation, const Group *group, Outcome outcomes[]) {
    isolation_begin_group(isolation, group, outcomes);
}

static bool send_rows(void *isolation, const Group *group, const Row rows[], const Outcome outcomes[],
                      Error *error) {
    Packet packet = {0};
    for (size_t i = 0; i < group->case_count; i++) {
        put_row(&packet, &rows[i]);
        put_timeline(&packet, &outcomes[i].timeline);
    }
    isolation_send_results(isolation, group->case_count, &packet);
    return error_ok(error);
}

void relay_work(Isolation *isolation, RunPlan plan, Error *error) {
    if (isolation->briefing->is_saved)
        plan.output = NULL;
    plan.first_group = isolation->briefing->first.group;
    plan.watch = &isolation->briefing->watch;
    plan.starting = announce;
    plan.rows = send_rows;
    plan.context = isolation;
    runner_run(&plan, error);
}

typedef struct Relay {
    Isolation *isolation;
    const RunPlan *plan;
} Relay;

static void pass_start(void *context, const Group *group) {
    const RunPlan *plan = ((Relay *)context)->plan;
    plan->starting(plan->context, group, NULL);
}

static void pass_rows(void *context, const Group *group, size_t first, Packet *packet, Error *error) {
    (void)first;
    Relay *relay = context;
    Row *rows = memory_new(group->case_count, sizeof *rows);
    Outcome *outcomes = memory_new(group->case_count, sizeof *outcomes);
    for (size_t i = 0; i < group->case_count; i++) {
        take_row(packet, &rows[i]);
        take_timeline(packet, &outcomes[i].timeline);
        /* The runner writes the answer in the first group that has a right one. */
        relay->isolation->is_saved |= rows[i].status == STATUS_OK;
    }
    relay->plan->rows(relay->plan->context, group, rows, outcomes, error);
    for (size_t i = 0; i < group->case_count; i++)
        outcome_free(&outcomes[i]);
    free(outcomes);
    free(rows);
}

void relay_supervise(Isolation *isolation, const RunPlan *plan, Error *error) {
    supervisor_run(isolation, plan->list, &(Listener){pass_start, pass_rows, &(Relay){isolation, plan}},
                   error);
}
