/* The node check under MPI. */
#include "src/cli/commands.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "src/check/tests.h"
#include "src/cli/check_relay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t hash_text(const char *text, uint64_t seed) {
    return random_hash(text, strlen(text), seed);
}

/* Ranks on one node may all see every device, or each only its own, so devices are told apart by their ids.
 * Two ranks on one device would slow each other, and the later one sits out. */
static size_t take_device(const DeviceInfo devices[], size_t count, const Ranks *ranks) {
    size_t place = count ? (size_t)ranks->local_rank % count : 0;
    uint64_t mine = hash_text(system_host_name(), 0), *all = memory_new((size_t)ranks->count, sizeof *all);
    if (count)
        mine = hash_text(*devices[place].id ? devices[place].id : label_printf("%zu", place).text, mine);
    ranks->share(&mine, all, sizeof mine);
    for (int rank = 0; rank < ranks->rank; rank++)
        place = all[rank] == mine ? SIZE_MAX : place;
    free(all);
    return place;
}

static Row *find_node(const Results *results, const char *host) {
    for (Row *row = results->rows; row < results->rows + results->count; row++)
        if (test_of(row) == TEST_DEVICES && strcmp(row->host, host) == 0)
            return row;
    return NULL;
}

/* A node keeps one row of its own, which is that of a rank with a complaint if there is one. All rows take
 * the first's date, which makes them one check. */
static void merge_rows(const Results *of_rank, Results *results) {
    for (size_t i = 0; i < of_rank->count; i++) {
        Row row = of_rank->rows[i];
        row.date = results->rows[0].date;
        Row *node = test_of(&row) == TEST_DEVICES ? find_node(results, row.host) : NULL;
        if (!node) {
            results_add(results, &row);
        } else if (node->status == STATUS_OK && *row.reason) {
            words_add(&results->storage, row.reason);
            node->reason = results->storage.items[results->storage.count - 1];
            node->status = row.status;
        }
    }
}

static void count_devices(Results *results) {
    for (Row *node = results->rows; node < results->rows + results->count; node++) {
        double checked = 0;
        for (size_t i = 0; test_of(node) == TEST_DEVICES && i < results->count; i++)
            checked +=
                test_of(&results->rows[i]) == TEST_ANSWERS && strcmp(results->rows[i].host, node->host) == 0;
        if (checked > 0)
            node->samples = checked;
        if (checked > 0 && checked < node->rate && !*node->reason)
            node->reason = "it has more devices than ranks, so not all were checked";
        node->rate = checked > 0 ? fmax(node->rate, checked) : node->rate;
    }
}

bool check_measure_ranks(const CheckPlan *plan, const Ranks *ranks, Results *results, Error *error) {
    CheckPlan own = *plan;
    own.is_one_of_many = true;
    DeviceInfo *devices = NULL;
    size_t count = 0;
    if (error_ok(error))
        check_list_devices(&own, &devices, &count, error);
    if (ranks_agree(ranks, error)) {
        own.place = take_device(devices, count, ranks);
        CheckRelay relay = check_relay_open(ranks, plan->observer);
        own.observer = check_relay_observer(&relay);
        check_measure(&own, results, error);
        check_relay_gather(&relay, results);
        for (int rank = 1; ranks->rank == 0 && rank < ranks->count; rank++)
            merge_rows(&relay.members[rank].results, results);
        check_relay_close(&relay);
        count_devices(results);
    }
    free(devices);
    return error_ok(error) && ranks->rank == 0;
}
