#include "src/cli/check_relay.h"

#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double DEFAULT_PATIENCE_S = 120, HEARTBEAT_NS = 0.5e9;

/* The cells of some rows follow it, each as text with a zero byte after it. */
typedef struct Header {
    uint64_t stage, length;
} Header;

static void send_rows(CheckRelay *relay, const Row rows[], size_t count) {
    Text cells = {0};
    for (size_t i = 0; i < count; i++) {
        for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++) {
            Label buffer;
            const char *cell = row_text(&rows[i], column, &buffer);
            text_append_bytes(&cells, cell, strlen(cell) + 1);
        }
    }
    relay->ranks->send(0, &(Header){relay->members[relay->ranks->rank].stage, cells.length}, sizeof(Header));
    relay->ranks->send(0, cells.data, cells.length);
    relay->sent_ns = system_now_ns();
    text_free(&cells);
}

static const char *read_row(const char *cell, Row *row) {
    *row = row_empty();
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++) {
        if (column->kind == COLUMN_TEXT)
            row_set_text(row, column, cell);
        else if (column_is_numeric(column) && *cell)
            row_set_number(row, column, strtod(cell, NULL));
        while (column->kind == COLUMN_STATUS && row->status < STATUS_ERROR &&
               strcmp(status_name(row->status), cell) != 0)
            row->status++;
        cell += strlen(cell) + 1;
    }
    return cell;
}

static void receive_rows(CheckRelay *relay, int rank) {
    RelayMember *member = &relay->members[rank];
    Header header;
    relay->ranks->receive(rank, &header, sizeof header);
    char *cells = memory_new(header.length + 1, 1);
    relay->ranks->receive(rank, cells, header.length);
    member->stage = (RankStage)header.stage;
    member->heard_ns = system_now_ns();
    for (const char *cell = cells; cell < cells + header.length;) {
        Row row;
        cell = read_row(cell, &row);
        if (member->stage == RANK_DONE)
            results_add(&member->results, &row);
        else
            relay->shown.point(relay->shown.context, &row);
    }
    free(cells);
}

/* `reason` is NULL for a check that is only unfinished. */
static void mark_host(const CheckRelay *relay, int rank, const char *reason) {
    Results marker = {0};
    check_add_unfinished(&marker);
    marker.rows->host = relay->hosts[rank].text;
    marker.rows->date = relay->date.text;
    marker.rows->reason = reason ? reason : marker.rows->reason;
    relay->shown.point(relay->shown.context, marker.rows);
    results_free(&marker);
}

static void give_up(const CheckRelay *relay, int rank) {
    Error silence = {0};
    error_set(&silence, ERROR_WRONG, "rank %d on %s has not answered for %g s, so the check was ended", rank,
              relay->hosts[rank].text, relay->patience_ns / 1e9);
    mark_host(relay, rank, silence.text);
    fprintf(stderr, "gpubench: %s\n", silence.text);
    relay->ranks->abort(silence.kind);
}

/* Takes the messages that have come. Gives whether all the other ranks have reached `stage`. */
static bool take_messages(CheckRelay *relay, RankStage stage) {
    bool have_all = true;
    for (int rank = 1; rank < relay->ranks->count; rank++) {
        RelayMember *member = &relay->members[rank];
        while (relay->ranks->has_message(rank))
            receive_rows(relay, rank);
        bool is_at_work = member->stage == RANK_TESTING || member->stage == RANK_LOADED;
        /* MPI may need a second call to notice what came while this rank was busy. */
        if (is_at_work && system_now_ns() - member->heard_ns > relay->patience_ns &&
            !relay->ranks->has_message(rank))
            give_up(relay, rank);
        have_all &= member->stage >= stage;
    }
    return have_all;
}

static void reach(CheckRelay *relay, RankStage stage, const Row rows[], size_t count) {
    relay->members[relay->ranks->rank].stage = stage;
    if (relay->ranks->rank > 0)
        send_rows(relay, rows, count);
    while (relay->ranks->rank == 0 && !take_messages(relay, stage))
        nanosleep(&(struct timespec){0, 10000000}, NULL);
}

static void tell(void *context, const char *doing, double left_ns) {
    CheckRelay *relay = context;
    if (relay->ranks->rank == 0) {
        take_messages(relay, RANK_TESTING);
        relay->shown.tell(relay->shown.context, doing, left_ns);
    } else if (system_now_ns() - relay->sent_ns > HEARTBEAT_NS) {
        send_rows(relay, NULL, 0);
    }
}

static void pass_point(void *context, const Row *row) {
    CheckRelay *relay = context;
    if (relay->ranks->rank == 0)
        relay->shown.point(relay->shown.context, row);
    else
        send_rows(relay, row, 1);
}

static void before_load(void *context, Network *network) {
    CheckRelay *relay = context;
    reach(relay, RANK_READY, NULL, 0);
    relay->ranks->barrier();
    network_measure(relay->ranks, relay->hosts, network);
    for (int rank = 0; rank < relay->ranks->count; rank++)
        relay->members[rank] = (RelayMember){RANK_LOADED, system_now_ns()};
}

CheckRelay check_relay_open(const Ranks *ranks, CheckObserver shown) {
    const char *chosen = getenv("GPUBENCH_RANK_TIMEOUT");
    double patience_s = chosen && strtod(chosen, NULL) > 0 ? strtod(chosen, NULL) : DEFAULT_PATIENCE_S;
    size_t count = (size_t)ranks->count;
    CheckRelay relay = {ranks,
                        shown,
                        memory_new(count, sizeof(HostName)),
                        memory_new(count, sizeof(RelayMember)),
                        1e9 * patience_s,
                        .date = row_date_now()};
    HostName own = {""};
    snprintf(own.text, sizeof own.text, "%s", system_host_name());
    ranks->share(&own, relay.hosts, sizeof own);
    Words marked = {0};
    words_add(&marked, own.text);
    for (int rank = 0; rank < ranks->count && ranks->rank == 0; rank++) {
        relay.members[rank].heard_ns = system_now_ns();
        size_t known = marked.count;
        if (words_intern(&marked, relay.hosts[rank].text) == known)
            mark_host(&relay, rank, NULL);
    }
    words_free(&marked);
    return relay;
}

CheckObserver check_relay_observer(CheckRelay *relay) {
    return (CheckObserver){relay, tell, pass_point, before_load};
}

void check_relay_gather(CheckRelay *relay, const Results *results) {
    reach(relay, RANK_DONE, results->rows, results->count);
}

void check_relay_close(CheckRelay *relay) {
    for (int rank = 0; rank < relay->ranks->count; rank++)
        results_free(&relay->members[rank].results);
    free(relay->members);
    free(relay->hosts);
}
