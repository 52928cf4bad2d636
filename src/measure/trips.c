#include "src/measure/trips.h"

#include "base/memory.h"
#include "src/measure/selection.h"
#include "src/measure/teams.h"

#include <inttypes.h>
#include <stdlib.h>

/* An option with two values, the default first. */
typedef struct Switch {
    const char *name, *values[2];
    size_t offset; /* of its flag in a Trip */
    TripMode only; /* the one mode that it concerns, or TRIP_NONE */
} Switch;

enum { HOST_MEMORY, ORDER, DRIVE, SHARES };

static const Switch switches[] = {
    [HOST_MEMORY] = {"host-memory", {"pinned", "pageable"}, offsetof(Trip, is_pageable)},
    [ORDER] = {"order", {"depth", "breadth"}, offsetof(Trip, is_breadth_first), TRIP_PIPELINED},
    [DRIVE] = {"drive", {"threads", "single"}, offsetof(Trip, has_one_driver)},
    [SHARES] = {"shares", {"measured", "equal"}, offsetof(Trip, has_equal_shares)},
};

static bool *flag_of(Trip *trip, const Switch *option) {
    return (bool *)((char *)trip + option->offset);
}

bool trips_selected(const Selection *selection) {
    return selection_find(selection, "pipeline") || selection_find(selection, "split");
}

bool trips_check(Selection *selection, Error *error) {
    static const char *const names[] = {"chunk", "streams", "host-memory", "order", "drive", "shares"};
    enum { FIRST_OF_SPLIT = 4 };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool has_place =
            i < FIRST_OF_SPLIT ? trips_selected(selection) : selection_find(selection, "split") != NULL;
        if (!has_place && selection_find(selection, names[i]))
            return error_set(error, ERROR_USAGE, "--%s needs %s", names[i],
                             i < FIRST_OF_SPLIT ? "--pipeline or --split" : "--split");
    }
    return selector_normalise(selection_find(selection, "chunk"), 1, SIZE_LIMIT, error) &&
           selector_normalise(selection_find(selection, "streams"), 1, MOST_STREAMS, error);
}

/* Grows by one option at a time. */
typedef struct Product {
    Trip *trips;
    size_t count;
} Product;

static bool takes(Selector *selector, const char *value) {
    bool wanted = selector_wants(selector, value);
    if (wanted)
        selector_match(selector, value);
    return wanted;
}

static bool is_concerned(Trip trip, TripMode only) {
    return !only || trip.mode == only;
}

static void multiply_by_switch(Product *product, const Selection *selection, const Switch *option) {
    Selector *selector = selection_find(selection, option->name);
    Product larger = {0};
    for (size_t i = 0; i < product->count; i++) {
        Trip trip = product->trips[i];
        for (int value = 0; value < 2; value++) {
            *flag_of(&trip, option) = value;
            if (selector && is_concerned(trip, option->only) ? takes(selector, option->values[value])
                                                             : value == 0)
                *MEMORY_APPEND(larger.trips, larger.count) = trip;
        }
    }
    free(product->trips);
    *product = larger;
}

static void multiply_by_number(Product *product, Selector *selector, bool is_chunk) {
    Product larger = {0};
    for (size_t i = 0; i < product->count && larger.count <= CASES_LIMIT; i++) {
        Trip trip = product->trips[i];
        if (!selector || !is_concerned(trip, is_chunk ? TRIP_NONE : TRIP_PIPELINED)) {
            *MEMORY_APPEND(larger.trips, larger.count) = trip;
            continue;
        }
        for (size_t v = 0; v < selector->values.count; v++) {
            uint64_t number = strtoull(selector->values.items[v], NULL, 10);
            takes(selector, selector->values.items[v]);
            trip.chunk = is_chunk ? number : trip.chunk;
            trip.streams = is_chunk ? trip.streams : (int)number;
            *MEMORY_APPEND(larger.trips, larger.count) = trip;
        }
    }
    free(product->trips);
    *product = larger;
}

size_t trips_list(const Group *group, const Selection *selection, Trip **trips) {
    Product product = {0};
    Selector *modes = selection_find(selection, "pipeline");
    for (TripMode mode = TRIP_NONE; mode <= TRIP_PIPELINED; mode++)
        if (modes ? mode && takes(modes, trip_mode_name(mode))
                  : mode == (group->team ? TRIP_PIPELINED : TRIP_NONE))
            *MEMORY_APPEND(product.trips, product.count) = (Trip){mode};
    multiply_by_number(&product, selection_find(selection, "chunk"), true);
    if (group->team ? team_has(group->team, ON_KERNELS) : (ON_KERNELS & 1 << group->device->backend) != 0) {
        multiply_by_switch(&product, selection, &switches[HOST_MEMORY]);
        multiply_by_number(&product, selection_find(selection, "streams"), false);
        multiply_by_switch(&product, selection, &switches[ORDER]);
    }
    if (group->team && group->team->count > 1) {
        multiply_by_switch(&product, selection, &switches[DRIVE]);
        multiply_by_switch(&product, selection, &switches[SHARES]);
    }
    *trips = product.trips;
    return product.count;
}

const char *trip_mode_name(TripMode mode) {
    return mode == TRIP_NONE ? "" : mode == TRIP_PLAIN ? "off" : "on";
}

void trip_describe(Trip trip, Words *pairs) {
    if (trip.chunk)
        words_add(pairs, label_printf("chunk=%" PRIu64, trip.chunk).text);
    if (trip.streams)
        words_add(pairs, label_printf("streams=%d", trip.streams).text);
    for (const Switch *option = switches; option < switches + COUNT_OF(switches); option++)
        if (*flag_of(&trip, option))
            words_add(pairs, label_printf("%s=%s", option->name, option->values[1]).text);
}

static Label label_chunk(uint64_t bytes) {
    int unit = 0;
    for (; unit < 3 && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    return label_printf("%" PRIu64 "%.*s", bytes, unit > 0, &" KMG"[unit]);
}

void trip_label(Text *text, Trip trip, Trip switched) {
    if (trip.mode)
        text_append(text, " %s", trip_mode_name(trip.mode));
    if (trip.chunk)
        text_append(text, " chunk=%s", label_chunk(trip.chunk).text);
    if (trip.streams)
        text_append(text, " streams=%d", trip.streams);
    for (const Switch *option = switches; option < switches + COUNT_OF(switches); option++) {
        const char *value = option->values[*flag_of(&trip, option)];
        if (!*flag_of(&switched, option) || !is_concerned(trip, option->only))
            continue;
        if (option == &switches[HOST_MEMORY])
            text_append(text, " %s", value);
        else
            text_append(text, " %s=%s", option->name, value);
    }
}

void trip_add_switches(Trip *switched, Trip trip) {
    for (const Switch *option = switches; option < switches + COUNT_OF(switches); option++)
        *flag_of(switched, option) |= *flag_of(&trip, option);
}

bool trips_equal(Trip a, Trip b) {
    for (const Switch *option = switches; option < switches + COUNT_OF(switches); option++)
        if (*flag_of(&a, option) != *flag_of(&b, option))
            return false;
    return a.mode == b.mode && a.chunk == b.chunk && a.streams == b.streams;
}
