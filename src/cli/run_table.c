#include "src/cli/run_table.h"

#include "base/memory.h"
#include "src/measure/rows.h"
#include "src/records/sharing.h"
#include "src/records/table/level_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool same_section(const Group *a, const Group *b) {
    return a->device == b->device && problems_alike(&a->problem, &b->problem);
}

/* `params` leaves out a device's own instruction set, but a table that compares several should name it. */
static Row with_isa(Row row, const Group *group, const Case *one, Words *strings) {
    bool is_swept = false;
    for (size_t i = 0; i < group->case_count; i++)
        is_swept |= group->cases[i].isa != group->device->isa;
    if (is_swept && one->isa == group->device->isa && (one->variant->flags & VARIANT_ISA)) {
        Text params = {0};
        text_append(&params, "%s", row.params);
        text_append_item(&params, " ", label_printf("isa=%s", isa_name(one->isa)).text);
        row.params = rows_keep_text(strings, &params);
    }
    return row;
}

/* A row that has 1 for each figure that the case will have. */
static void add_stand_in(Results *results, const RunPlan *plan, const Group *group, const Case *one) {
    Words strings = {0};
    Row row = with_isa(rows_identify(group, one, &strings), group, one, &strings);
    row.library = one->variant->flags & VARIANT_LIBRARY ? row.variant : "";
    row.source = one->variant->user ? row.variant : "";
    row.unit = group->problem.work.unit ? group->problem.work.unit : "";
    row.median_ns = 1;
    row.rate = group->problem.work.amount > 0 ? 1 : NAN;
    row.of_peak = plan->skips_ceilings ? NAN : row.rate;
    row.joules = plan->measures_energy ? 1 : NAN;
    row.cycles = strcmp(row.unit, "Gload/s") == 0 ? 1 : NAN;
    row.upload_ns = one->pipeline.mode && group_has_backend(group, ON_KERNELS) ? 1 : NAN;
    results_add(results, &row);
    words_free(&strings);
}

static void add_entries(RowGroup *list, const Results *results) {
    for (size_t i = 0; i < results->count; i++)
        *MEMORY_APPEND(list->entries, list->count) = (Entry){&results->rows[i], ""};
}

static bool check_against(RunTable *table, const char *text, Error *error) {
    const CaseList *list = table->plan->list;
    Results planned = {0};
    RowGroup all = {0};
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++)
        for (size_t i = 0; i < group->case_count; i++)
            add_stand_in(&planned, table->plan, group, &group->cases[i]);
    add_entries(&all, &planned);
    if (speedups_find(&(FilteredRows){.entries = all.entries, .count = all.count}, text, error)) {
        const Row *first = planned.rows;
        for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
            const Entry *entries = &all.entries[first - planned.rows];
            for (const Entry *entry = entries; entry < entries + group->case_count; entry++)
                table->waits |=
                    entry->against && (entry->against < first || entry->against >= first + group->case_count);
            first += group->case_count;
        }
    }
    free(all.entries);
    results_free(&planned);
    return error_ok(error) && against_parse(text, &table->against, error);
}

bool run_table_start(RunTable *table, const RunPlan *plan, const char *against, Error *error) {
    *table = (RunTable){plan, {TABLE_TEXT, against}};
    table->rows = memory_new(plan->list->group_count, sizeof *table->rows);
    /* A device's own row may come after that of a group that it is in. */
    const DeviceGroup *groups = plan->list->device_groups;
    for (size_t i = 1; i < plan->list->device_group_count; i++)
        table->waits |= groups[i].count == 1 && groups[i - 1].count > 1;
    return !against || check_against(table, against, error);
}

/* `pool` has the rows that speed-ups may be over, if they are not all in the section. */
static void open_section(RunTable *table, const Group *first, const RowGroup *pool) {
    const CaseList *list = table->plan->list;
    Results planned = {0};
    RowGroup plan = {0};
    for (const Group *group = first; group < list->groups + list->group_count && same_section(group, first);
         group++)
        for (size_t i = 0; i < group->case_count; i++)
            add_stand_in(&planned, table->plan, group, &group->cases[i]);
    add_entries(&plan, &planned);
    pool = table->waits ? pool : &plan;
    if (table->section.against)
        against_resolve(&table->against, pool->entries, pool->count, plan.entries, plan.count);
    section_close(&table->section);
    section_open(&table->section, plan.entries, plan.count);
    table->open = first;
    free(plan.entries);
    results_free(&planned);
}

static void print_until(RunTable *table, size_t end) {
    RowGroup pool = {0};
    if (table->plan->list->device_group_count)
        sharing_revise(table->rows, table->printed, end);
    for (size_t i = table->printed; i < end; i++)
        add_entries(&pool, &table->rows[i]);
    if (table->section.against)
        against_resolve(&table->against, pool.entries, pool.count, pool.entries, pool.count);
    for (size_t done = 0; table->printed < end; done += table->rows[table->printed++].count) {
        const Group *group = &table->plan->list->groups[table->printed];
        if (!table->rows[table->printed].count)
            continue;
        if (!table->open || !same_section(table->open, group))
            open_section(table, group, &pool);
        section_add(&table->section, pool.entries + done, group->case_count);
    }
    free(pool.entries);
}

void run_table_add(RunTable *table, const Group *group, const Row rows[]) {
    const CaseList *list = table->plan->list;
    Words strings = {0};
    for (size_t i = 0; i < group->case_count; i++) {
        Row row = with_isa(rows[i], group, &group->cases[i], &strings);
        results_add(&table->rows[group->number], &row);
    }
    words_free(&strings);
    size_t next = group->number + 1;
    if (!table->waits || next == list->group_count ||
        list->groups[next].problem.workload != group->problem.workload)
        print_until(table, next);
}

void run_table_finish(RunTable *table) {
    if (!table->rows)
        return;
    size_t count = table->plan->list->group_count;
    print_until(table, count);
    section_close(&table->section);
    RowGroup all = {0};
    for (size_t i = 0; i < count; i++)
        add_entries(&all, &table->rows[i]);
    section_print_verdicts(TABLE_TEXT, all.entries, all.count);
    level_table_print_all(TABLE_TEXT, all.entries, all.count);
    free(all.entries);
    for (size_t i = 0; i < count; i++)
        results_free(&table->rows[i]);
    free(table->rows);
    against_free(&table->against);
    *table = (RunTable){0};
}
