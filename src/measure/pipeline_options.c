#include "src/measure/pipeline_options.h"

#include "base/memory.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/selection.h"

#include <inttypes.h>
#include <stdlib.h>

/* An option with two values, the default first. */
typedef struct Switch {
    const char *name, *values[2];
    size_t offset;     /* of its flag in PipelineOptions */
    PipelineMode only; /* the one mode that it concerns, or PIPELINE_NONE */
} Switch;

enum { HOST_MEMORY, ORDER, DRIVE, SHARES };

static const Switch switches[] = {
    [HOST_MEMORY] = {"host-memory", {"pinned", "pageable"}, offsetof(PipelineOptions, is_pageable)},
    [ORDER] = {"order", {"depth", "breadth"}, offsetof(PipelineOptions, is_breadth_first), PIPELINE_ON},
    [DRIVE] = {"drive", {"threads", "single"}, offsetof(PipelineOptions, has_one_driver)},
    [SHARES] = {"shares", {"measured", "equal"}, offsetof(PipelineOptions, has_equal_shares)},
};

static bool *flag_of(PipelineOptions *options, const Switch *option) {
    return (bool *)((char *)options + option->offset);
}

bool pipeline_options_check(Selection *selection, Error *error) {
    static const char *const names[] = {"chunk", "streams", "host-memory", "order", "drive", "shares"};
    enum { FIRST_OF_SPLIT = 4 };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool has_place = selection_find(selection, "split") ||
                         (i < FIRST_OF_SPLIT && selection_find(selection, "pipeline"));
        if (!has_place && selection_find(selection, names[i]))
            return error_set(error, ERROR_USAGE, "--%s needs %s", names[i],
                             i < FIRST_OF_SPLIT ? "--pipeline or --split" : "--split");
    }
    return selector_normalise(selection_find(selection, "chunk"), 1, SIZE_LIMIT, error) &&
           selector_normalise(selection_find(selection, "streams"), 1, MOST_STREAMS, error);
}

/* Grows by one option at a time. */
typedef struct Product {
    PipelineOptions *list;
    size_t count;
} Product;

static bool takes(Selector *selector, const char *value) {
    bool wanted = selector_wants(selector, value);
    if (wanted)
        selector_match(selector, value);
    return wanted;
}

static bool is_concerned(PipelineOptions options, PipelineMode only) {
    return !only || options.mode == only;
}

static void multiply_by_switch(Product *product, const Selection *selection, const Switch *option) {
    Selector *selector = selection_find(selection, option->name);
    Product larger = {0};
    for (size_t i = 0; i < product->count; i++) {
        PipelineOptions options = product->list[i];
        for (int value = 0; value < 2; value++) {
            *flag_of(&options, option) = value;
            if (selector && is_concerned(options, option->only) ? takes(selector, option->values[value])
                                                                : value == 0)
                *MEMORY_APPEND(larger.list, larger.count) = options;
        }
    }
    free(product->list);
    *product = larger;
}

static void multiply_by_number(Product *product, Selector *selector, bool is_chunk) {
    Product larger = {0};
    for (size_t i = 0; i < product->count && larger.count <= CASES_LIMIT; i++) {
        PipelineOptions options = product->list[i];
        if (!selector || !is_concerned(options, is_chunk ? PIPELINE_NONE : PIPELINE_ON)) {
            *MEMORY_APPEND(larger.list, larger.count) = options;
            continue;
        }
        for (size_t v = 0; v < selector->values.count; v++) {
            uint64_t number = strtoull(selector->values.items[v], NULL, 10);
            takes(selector, selector->values.items[v]);
            options.chunk = is_chunk ? number : options.chunk;
            options.streams = is_chunk ? options.streams : (int)number;
            *MEMORY_APPEND(larger.list, larger.count) = options;
        }
    }
    free(product->list);
    *product = larger;
}

size_t pipeline_options_list(const Group *group, const Selection *selection, PipelineOptions **list) {
    Product product = {0};
    Selector *modes = selection_find(selection, "pipeline");
    for (PipelineMode mode = PIPELINE_NONE; mode <= PIPELINE_ON; mode++)
        if (modes ? mode && takes(modes, pipeline_mode_name(mode)) : mode == group->kind->default_pipeline)
            *MEMORY_APPEND(product.list, product.count) = (PipelineOptions){mode};
    multiply_by_number(&product, selection_find(selection, "chunk"), true);
    if (group_has_backend(group, ON_KERNELS)) {
        multiply_by_switch(&product, selection, &switches[HOST_MEMORY]);
        multiply_by_number(&product, selection_find(selection, "streams"), false);
        multiply_by_switch(&product, selection, &switches[ORDER]);
    }
    if (group_device_count(group) > 1) {
        multiply_by_switch(&product, selection, &switches[DRIVE]);
        multiply_by_switch(&product, selection, &switches[SHARES]);
    }
    *list = product.list;
    return product.count;
}

const char *pipeline_mode_name(PipelineMode mode) {
    return mode == PIPELINE_NONE ? "" : mode == PIPELINE_OFF ? "off" : "on";
}

void pipeline_options_describe(PipelineOptions options, Words *pairs) {
    if (options.chunk)
        words_add(pairs, label_printf("chunk=%" PRIu64, options.chunk).text);
    if (options.streams)
        words_add(pairs, label_printf("streams=%d", options.streams).text);
    for (const Switch *option = switches; option < switches + COUNT_OF(switches); option++)
        if (*flag_of(&options, option))
            words_add(pairs, label_printf("%s=%s", option->name, option->values[1]).text);
}

bool pipeline_options_equal(PipelineOptions a, PipelineOptions b) {
    for (const Switch *option = switches; option < switches + COUNT_OF(switches); option++)
        if (*flag_of(&a, option) != *flag_of(&b, option))
            return false;
    return a.mode == b.mode && a.chunk == b.chunk && a.streams == b.streams;
}
