#include "src/records/trend/history.h"

#include "base/memory.h"
#include "src/records/query/grouping.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows without a label are of one run only if no longer than this lies between them. */
static const double PAUSE_IN_FILE = 3600, PAUSE_BETWEEN_FILES = 12 * 3600;

typedef enum Key { KEY_CASE, KEY_DEVICE, KEY_HOST, KEY_COUNT } Key;

/* A row, while it is sorted into its track and its run. */
typedef struct Item {
    const Entry *entry;
    double date; /* 0 for all, if any has none */
    size_t keys[KEY_COUNT], track;
    bool is_split_by[KEY_COUNT];
} Item;

/* Neighbouring items of one file and one run. */
typedef struct Batch {
    Item *items;
    size_t count;
} Batch;

static int by_time(const Item *a, const Item *b) {
    return a->date != b->date ? (a->date < b->date ? -1 : 1) : (a->entry > b->entry) - (a->entry < b->entry);
}

static int by_track(const void *left, const void *right) {
    const Item *a = left, *b = right;
    return a->track != b->track ? (a->track < b->track ? -1 : 1) : by_time(a, b);
}

/* Each file's name is its own string. */
static int by_file(const void *left, const void *right) {
    const Entry *a = ((const Item *)left)->entry, *b = ((const Item *)right)->entry;
    return a->file == b->file ? by_time(left, right) : (a > b) - (a < b);
}

static int by_start(const void *left, const void *right) {
    return by_time(((const Batch *)left)->items, ((const Batch *)right)->items);
}

/* Whether the case goes back to a machine that it had left. Hosts that each run it only once or twice, as
 * rented runners do, are better taken as one, unless they run the same labels side by side. */
static bool machines_take_turns(const Item items[], size_t count, bool is_host) {
    enum { RUNS_FOR_OWN_TRACK = 3 };
    Key key = is_host ? KEY_HOST : KEY_DEVICE;
    size_t machines = 0, stays = 0, shared_labels = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && items[i].keys[key] == items[i - 1].keys[key])
            continue;
        size_t earlier = i;
        while (earlier && items[earlier - 1].keys[key] != items[i].keys[key])
            earlier--;
        machines += !earlier;
        stays++;
        const char *label = items[i].entry->row->label;
        shared_labels += i && *label && strcmp(label, items[i - 1].entry->row->label) == 0;
    }
    return stays > machines &&
           (!is_host || count >= RUNS_FOR_OWN_TRACK * machines || 3 * shared_labels >= stays);
}

/* How many items, from the first on, share its track. */
static size_t track_length(const Item items[], size_t count) {
    size_t length = 1;
    while (length < count && items[length].track == items->track)
        length++;
    return length;
}

/* Each case is a track at first. This splits those whose machines take turns, and numbers them all afresh.
 * The items are sorted by track, before and after. */
static size_t split_tracks(Item items[], size_t count, Key key) {
    size_t track_count = 0;
    for (size_t first = 0, length; first < count; first += length) {
        Item *own = items + first;
        length = track_length(own, count - first);
        bool splits = machines_take_turns(own, length, key == KEY_HOST);
        for (size_t i = 0; i < length && splits; i++)
            own[i].track = own[i].keys[key];
        if (splits)
            qsort(own, length, sizeof *own, by_track);
        for (size_t i = 0; i < length; i++) {
            track_count += !i || (splits && own[i].keys[key] != own[i - 1].keys[key]);
            own[i].track = track_count - 1;
            own[i].is_split_by[key] = splits;
        }
    }
    return track_count;
}

static bool may_share_run(const Item *earlier, const Item *later, double pause) {
    const char *label = later->entry->row->label;
    return strcmp(earlier->entry->row->label, label) == 0 && (*label || later->date - earlier->date <= pause);
}

/* Here and in join_batches, a run ends where a case repeats. Both work from the newest row back, so that a
 * case that was added along the way cannot cut the newest run short. */
static Batch *find_batches(Item items[], size_t count, size_t track_count, size_t *batch_count) {
    size_t *last_batch = memory_new(track_count, sizeof *last_batch);
    Batch *batches = NULL;
    for (Item *item = items + count; item-- > items;) {
        if (!*batch_count || last_batch[item->track] == *batch_count ||
            item->entry->file != item[1].entry->file || !may_share_run(item, item + 1, PAUSE_IN_FILE))
            *MEMORY_APPEND(batches, *batch_count) = (Batch){0};
        batches[*batch_count - 1] = (Batch){item, batches[*batch_count - 1].count + 1};
        last_batch[item->track] = *batch_count;
    }
    free(last_batch);
    return batches;
}

/* Numbers each batch's run, the newest with 1. */
static size_t *join_batches(const Batch batches[], size_t count, size_t track_count) {
    size_t *last_run = memory_new(track_count, sizeof *last_run), *ages = memory_new(count, sizeof *ages);
    for (size_t b = count, age = 0; b-- > 0;) {
        const Batch *batch = &batches[b];
        bool joins =
            age && may_share_run(&batch->items[batch->count - 1], batch[1].items, PAUSE_BETWEEN_FILES);
        for (size_t i = 0; i < batch->count && joins; i++)
            joins = last_run[batch->items[i].track] != age;
        ages[b] = age += !joins;
        for (size_t i = 0; i < batch->count; i++)
            last_run[batch->items[i].track] = age;
    }
    free(last_run);
    return ages;
}

static void add_runs(History *history, const Batch batches[], size_t count) {
    size_t *ages = join_batches(batches, count, history->track_count);
    for (size_t b = 0; b < count; b++) {
        const Batch *batch = &batches[b];
        if (!b || ages[b] != ages[b - 1])
            *MEMORY_APPEND(history->runs, history->run_count) =
                (Run){batch->items->entry, row_seconds(batch->items->entry->row)};
        for (const Item *item = batch->items; item < batch->items + batch->count; item++) {
            Track *track = &history->tracks[item->track];
            track->is_by_host = item->is_split_by[KEY_HOST];
            track->is_by_device = item->is_split_by[KEY_DEVICE];
            *MEMORY_APPEND(track->visits, track->count) = (Visit){item->entry, history->run_count - 1};
        }
    }
    free(ages);
}

/* The time of day is given only where the day does not tell runs apart. */
static void name_runs(History *history) {
    bool is_daily = true, is_one_file = true;
    for (const Run *run = history->runs + 1; run < history->runs + history->run_count; run++) {
        const Row *row = run->first->row, *before = run[-1].first->row;
        is_daily &= strncmp(row->date, before->date, 10) != 0 || strcmp(row->label, before->label) != 0;
        is_one_file &= run->first->file == history->runs->first->file;
    }
    for (size_t i = 0; i < history->run_count; i++) {
        enum { LONGEST_TITLE = 40 };
        const Entry *first = history->runs[i].first;
        Label date = label_printf("%.*s", is_daily ? 10 : 19, first->row->date);
        if (strlen(date.text) > 10)
            date.text[10] = ' ';
        Text name = {0};
        if (*first->row->label || (!*date.text && !is_one_file))
            utf8_append_printable(&name, *first->row->label ? first->row->label : first->file, LONGEST_TITLE);
        if (*date.text)
            utf8_append_printable(&name, label_printf(name.length ? " (%s)" : "%s", date.text).text,
                                  sizeof(Label) - 4);
        history->runs[i].name = name.length ? label_printf("%s", name.data) : label_printf("run %zu", i + 1);
        text_free(&name);
    }
}

static int by_first_row(const void *left, const void *right) {
    const Entry *a = ((const Track *)left)->visits->entry, *b = ((const Track *)right)->visits->entry;
    return (a > b) - (a < b);
}

static Item *make_items(const Entry entries[], size_t count) {
    static const char *const fields[KEY_COUNT] = {"case", "device", "host"};
    Item *items = memory_new(count, sizeof *items);
    bool is_dated = true;
    for (size_t i = 0; i < count; i++) {
        items[i] = (Item){&entries[i], row_seconds(entries[i].row)};
        is_dated &= !isnan(items[i].date);
    }
    for (size_t i = 0; i < count && !is_dated; i++)
        items[i].date = 0;
    for (Key key = 0; key < KEY_COUNT; key++) {
        Grouping grouping = grouping_by(entries, count, fields[key]);
        for (size_t i = 0; i < count; i++)
            items[i].keys[key] = grouping.group_of[i];
        grouping_free(&grouping);
    }
    for (size_t i = 0; i < count; i++)
        items[i].track = items[i].keys[KEY_CASE];
    return items;
}

bool history_make(const Entry entries[], size_t count, History *history, Error *error) {
    *history = (History){0};
    size_t batch_count = 0;
    Item *items = make_items(entries, count);
    size_t all = count;
    /* A node check's timeline has many rows for one case, and they are no runs. */
    for (size_t i = count = 0; i < all; i++)
        if (!row_is_timeline(items[i].entry->row))
            items[count++] = items[i];
    qsort(items, count, sizeof *items, by_track);
    split_tracks(items, count, KEY_DEVICE);
    history->track_count = split_tracks(items, count, KEY_HOST);
    history->tracks = memory_new(history->track_count, sizeof(Track));
    qsort(items, count, sizeof *items, by_file);
    Batch *batches = find_batches(items, count, history->track_count, &batch_count);
    if (batches) {
        qsort(batches, batch_count, sizeof *batches, by_start);
        add_runs(history, batches, batch_count);
        name_runs(history);
        qsort(history->tracks, history->track_count, sizeof(Track), by_first_row);
    }
    free(items);
    free(batches);
    if (!count)
        return error_set(error, ERROR_USAGE,
                         "the rows are only a node check's timeline; 'gpubench report' draws that");
    return history->run_count <= HISTORY_RUN_LIMIT ||
           error_set(error, ERROR_USAGE,
                     "%zu runs are past the limit of %d for a trend; give only the newer ones",
                     history->run_count, HISTORY_RUN_LIMIT);
}

void history_free(History *history) {
    for (size_t i = 0; i < history->track_count; i++)
        free(history->tracks[i].visits);
    free(history->tracks);
    free(history->runs);
    *history = (History){0};
}
