/* A reduction divides into ranges of elements. */
#include "bench/reduction/partial.h"

static bool divide(const Problem *whole, Division *division, Error *why) {
    (void)why;
    *division = (Division){whole->elements, .grain = 4096, .merged = {true}};
    return true;
}

static void split(const Problem *whole, Part *part) {
    part->problem.shape.extent[0] = part->count;
    part->problem.settings[SETTING_WHOLE].number = reduction_whole_count(whole);
    part->input_offsets[0] = part->first * type_size(whole->type);
    part->input_offsets[1] = whole->inputs[1].bytes ? part->input_offsets[0] : 0;
}

static uint64_t note_origin(const Problem *part, const void *const inputs[]) {
    return (uint64_t)reduction_origin(part, inputs[0]);
}

static void merge(const Problem *whole, const Piece pieces[], size_t count, void *const outputs[]) {
    Partial total = {0};
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        Partial partial = reduction_load(piece->problem, piece->outputs[0]);
        partial.moments.centre += distance_from((int64_t)pieces[0].note, (int64_t)piece->note);
        total = reduction_join(whole, total, partial);
    }
    reduction_store(whole, total, outputs[0]);
}

const Splitting reduction_splitting = {divide, split, note_origin, merge, .fills_parts = true};
