#include "src/records/sharing.h"

#include "base/memory.h"
#include "src/records/params.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One of a group's devices. */
typedef struct Member {
    double share;
    double speed; /* alone, as a multiple of the group's; NAN if unknown */
} Member;

/* Names the row's case on `device` alone, without the settings that such a device does not take. */
static Text key_alone(const Row *row, const char *device) {
    static const char *const not_of_cards[] = {"split", "drive", "shares", NULL};
    static const char *const not_of_hosts[] = {"split", "drive",       "shares", "streams",
                                               "order", "host-memory", NULL};
    bool is_openmp = strcmp(device, "openmp") == 0, is_host = is_openmp || strcmp(device, "cpu") == 0;
    Text key = {0};
    text_append(&key, "%s\n%s\n%s\n%s\n%s\n%s\n%s\n%s\n%s\n", device, row->host, row->label, row->workload,
                row->variant, row->type, row->size, row->pipeline, row->cache);
    text_append(&key, "%s\n%s\n", row_label_number(is_openmp ? row->threads : NAN).text,
                row_label_number(is_host ? NAN : row->block).text);
    params_describe(&key, row->params, is_host ? not_of_hosts : not_of_cards);
    return key;
}

/* The devices of a timed row of --split; for any other row, none. */
static Words devices_of(const Row *row) {
    Words devices = {0};
    if (row_is_split(row) && row_is_timed(row)) {
        char *split = params_value(row->params, "split");
        words_split(&devices, split, '+');
        free(split);
    }
    return devices;
}

static void note_if_alone(json_t *times, const Row *row) {
    Words devices = devices_of(row);
    if (devices.count == 1) {
        Text key = key_alone(row, devices.items[0]);
        json_object_set_new_nocheck(times, key.data, json_real(row->median_ns));
        text_free(&key);
    }
    words_free(&devices);
}

/* A row keeps only the best of its trials' speeds and their sum. The best is taken to be that of the device
 * with the largest share, and the others divide the rest as they do the work. */
static void recover_trials(const Row *row, Member members[], size_t count) {
    size_t best = 0;
    double others = 0, rest = 1 / row->efficiency - 1 / row->speedup;
    for (size_t i = 1; i < count; i++)
        best = members[i].share > members[best].share ? i : best;
    for (size_t i = 0; i < count; i++)
        others += i == best ? 0 : members[i].share;
    for (size_t i = 0; i < count; i++)
        members[i].speed = i == best    ? 1 / row->speedup
                           : others > 0 ? rest * members[i].share / others
                                        : rest / (double)(count - 1);
}

static void revise_group(Row *row, const Words *devices, const json_t *times) {
    Member *members = memory_new(devices->count, sizeof *members);
    const char *share = row->shares;
    for (size_t i = 0; i < devices->count; i++, share = params_next(share))
        members[i].share = strtod(share, NULL);
    recover_trials(row, members, devices->count);
    size_t with_rows = 0, working = 0;
    double best = 0, sum = 0;
    for (size_t i = 0; i < devices->count; i++) {
        Text key = key_alone(row, devices->items[i]);
        const json_t *alone = json_object_get(times, key.data);
        double speed = alone ? row->median_ns / json_real_value(alone) : members[i].speed;
        best = fmax(best, speed);
        sum += speed;
        with_rows += alone != NULL;
        working += members[i].share > 0;
        text_free(&key);
    }
    if (with_rows && sum > 0) {
        row->speedup = 1 / best;
        row->efficiency = 1 / sum;
    }
    if (working == 1)
        row->efficiency = NAN;
    free(members);
}

void sharing_revise(Results runs[], size_t first, size_t count) {
    json_t *times = json_object();
    for (size_t run = 0; run < count; run++)
        for (size_t i = 0; i < runs[run].count; i++)
            note_if_alone(times, &runs[run].rows[i]);
    for (size_t run = first; run < count; run++) {
        for (size_t i = 0; i < runs[run].count; i++) {
            Words devices = devices_of(&runs[run].rows[i]);
            if (devices.count > 1)
                revise_group(&runs[run].rows[i], &devices, times);
            words_free(&devices);
        }
    }
    json_decref(times);
}

void sharing_append_shares(Text *text, const Row *row, int width) {
    for (const char *share = row->shares; *share; share = params_next(share))
        text_append(text, "%s%*.0f%%", share == row->shares ? "" : " ", share == row->shares ? 0 : width,
                    100 * strtod(share, NULL));
}
