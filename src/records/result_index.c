#include "src/records/result_index.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/sheet.h"
#include "base/statistics.h"
#include "src/records/params.h"
#include "src/records/utf8.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_TEXTS = 8, KEY_NUMBERS = 3 };

typedef struct Key {
    const char *texts[KEY_TEXTS];
    int64_t numbers[KEY_NUMBERS];
} Key;

static int64_t whole(double number) {
    return number >= 0 && number < 1e18 ? (int64_t)number : -1;
}

static Key key_of(const ResultIndex *index, const Row *row) {
    bool is_all = index->identity.has_all_threads && row->threads == index->most_threads;
    return (Key){{row->workload, row->variant, row->backend, row->type, row->size, row->params, row->pipeline,
                  index->identity.has_host ? row->host : ""},
                 {whole(row->device_index), is_all ? 0 : whole(row->threads),
                  2 * whole(row->block) + (strcmp(row->cache, "cold") == 0)}};
}

static uint64_t hash_of(const Key *key) {
    uint64_t hash = 0;
    for (int i = 0; i < KEY_TEXTS; i++) {
        for (const char *c = key->texts[i]; *c; c++)
            hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
        hash = random_bits(hash, i < KEY_NUMBERS ? (uint64_t)key->numbers[i] : 0);
    }
    return hash;
}

static bool keys_equal(const Key *a, Key b) {
    for (int i = 0; i < KEY_TEXTS; i++)
        if (strcmp(a->texts[i], b.texts[i]) != 0)
            return false;
    return memcmp(a->numbers, b.numbers, sizeof b.numbers) == 0;
}

/* A slot holds 1 more than a case's index, or 0. */
static size_t *slot_for(const ResultIndex *index, const Key *key, uint64_t hash) {
    for (size_t at = hash % index->slot_count;; at = (at + 1) % index->slot_count) {
        const IndexedCase *known = index->slots[at] ? &index->cases[index->slots[at] - 1] : NULL;
        if (!known || (known->hash == hash && keys_equal(key, key_of(index, known->row))))
            return &index->slots[at];
    }
}

const IndexedCase *result_index_find(const ResultIndex *index, const ResultIndex *other, const Row *row) {
    Key key = key_of(other, row);
    size_t slot = *slot_for(index, &key, hash_of(&key));
    return slot ? &index->cases[slot - 1] : NULL;
}

static void add_rounds(IndexedCase *known, const Row *row, bool is_one_round) {
    size_t before = known->round_count;
    for (const char *word = row->rounds_ns; *word && !is_one_round; word = params_next(word)) {
        char *end;
        double round = strtod(word, &end);
        /* A spreadsheet's search and replace may have put in decimal commas. */
        if (*end == ',')
            sheet_number(label_printf("%.*s", (int)strcspn(word, " "), word).text, ',', &round);
        if (round > 0 && isfinite(round))
            *MEMORY_APPEND(known->rounds, known->round_count) = round;
    }
    if (known->round_count == before && row->median_ns > 0)
        *MEMORY_APPEND(known->rounds, known->round_count) = row->median_ns;
    if (known->round_count == before)
        return;
    double median = row->median_ns > 0 ? row->median_ns : known->rounds[before];
    known->fastest_run = known->run_count++ ? fmin(known->fastest_run, median) : median;
    known->slowest_run = fmax(known->slowest_run, median);
}

static int gravity(const Row *row) {
    return row->status == STATUS_SKIPPED ? 0
           : row->status == STATUS_OK    ? 1
           : row->status == STATUS_ERROR ? 2
                                         : 3;
}

bool results_have_several_hosts(const Results *results) {
    for (size_t i = 1; i < results->count; i++)
        if (strcmp(results->rows[i].host, results->rows[0].host) != 0)
            return true;
    return false;
}

bool result_index_make(ResultIndex *index, const char *name, const Results *results, Identity identity,
                       Error *error) {
    *index = (ResultIndex){identity, .slot_count = 2 * results->count + 1};
    index->slots = memory_new(index->slot_count, sizeof *index->slots);
    for (size_t i = 0; i < results->count; i++)
        index->most_threads = fmax(index->most_threads, results->rows[i].threads);
    for (size_t i = 0; i < results->count; i++) {
        const Row *row = &results->rows[i];
        Key key = key_of(index, row);
        uint64_t hash = hash_of(&key);
        size_t *slot = slot_for(index, &key, hash);
        index->repeats += *slot != 0;
        if (!*slot) {
            *MEMORY_APPEND(index->cases, index->count) = (IndexedCase){row, .hash = hash};
            *slot = index->count;
        }
        IndexedCase *known = &index->cases[*slot - 1];
        if (strcmp(known->row->device, row->device) != 0)
            return error_set(
                error, ERROR_USAGE,
                "%s has the same case on '%.80s' and on '%.80s'; keep each device's rows in its own file",
                name, known->row->device, row->device);
        known->row = gravity(row) >= gravity(known->row) ? row : known->row;
        known->skip = row->status == STATUS_SKIPPED ? row : known->skip;
        if (row->status == STATUS_OK)
            add_rounds(known, row, identity.is_one_round);
    }
    return true;
}

void result_index_free(ResultIndex *index) {
    for (size_t i = 0; i < index->count; i++)
        free(index->cases[i].rounds);
    free(index->cases);
    free(index->slots);
    *index = (ResultIndex){0};
}

static void add_part(Text *name, const char *prefix, const char *part) {
    if (*part)
        text_append(name, "%s%s%s", name->length ? "/" : "", prefix, part);
}

static Label label_count(double count) {
    return isnan(count) ? (Label){""} : label_printf("%.0f", count);
}

void case_name(Text *name, const Row *row, bool has_host) {
    Text raw = {0};
    add_part(&raw, "", row->workload);
    add_part(&raw, "", row->variant);
    add_part(&raw, "", row->backend);
    text_append(&raw, "%s%s", isnan(row->device_index) ? "" : ":", label_count(row->device_index).text);
    add_part(&raw, "", row->type);
    add_part(&raw, "", row->size);
    for (const char *pair = row->params; *pair; pair = params_next(pair))
        text_append(&raw, "/%.*s", (int)strcspn(pair, " "), pair);
    add_part(&raw, "threads=", label_count(row->threads).text);
    add_part(&raw, "block=", label_count(row->block).text);
    add_part(&raw, "pipeline=", row->pipeline);
    add_part(&raw, "", row->cache);
    add_part(&raw, "host=", has_host ? row->host : "");
    utf8_append_printable(name, text_string(&raw), SIZE_MAX);
    text_free(&raw);
}

Label case_id(const Row *row) {
    Key key = key_of(&(ResultIndex){0}, row);
    return label_printf("%08" PRIx32, (uint32_t)hash_of(&key));
}

bool case_name_matches(const char *name, const char *pattern) {
    for (const char *part = name; part; part = strchr(part, '/'), part = part ? part + 1 : NULL)
        if (fnmatch(pattern, part, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

double indexed_case_median(const IndexedCase *known) {
    if (!known->round_count)
        return NAN;
    double *sorted = memcpy(memory_new(known->round_count, sizeof *sorted), known->rounds,
                            known->round_count * sizeof *sorted);
    double median = statistics_summarise(sorted, known->round_count).median;
    free(sorted);
    return median;
}

bool indexed_case_is_on_gpu(const IndexedCase *known) {
    return strcmp(known->row->device_kind, "gpu") == 0;
}
