/* A reduction divides into ranges of elements. */
#include "bench/reduction/partial.h"

static bool divide(const Problem *whole, Division *division, Error *why) {
    (void)why;
    *division = (Division){whole->elements, .grain = 4096, .merged = {true}};
    return true;
}

static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.shape.extent[0] = chunk->count;
    chunk->problem.settings[SETTING_WHOLE].number = reduction_whole_count(whole);
    chunk->input_offsets[0] = chunk->first * type_size(whole->type);
    chunk->input_offsets[1] = whole->inputs[1].bytes ? chunk->input_offsets[0] : 0;
}

static uint64_t note_origin(const Problem *chunk, const void *const inputs[]) {
    return (uint64_t)reduction_origin(chunk, inputs[0]);
}

static void merge(const Problem *whole, const ChunkResult results[], size_t count, void *const outputs[]) {
    Partial total = {0};
    for (const ChunkResult *result = results; result < results + count; result++) {
        Partial partial = reduction_load(result->problem, result->outputs[0]);
        partial.moments.centre += distance_from((int64_t)results[0].note, (int64_t)result->note);
        total = reduction_join(whole, total, partial);
    }
    reduction_store(whole, total, outputs[0]);
}

const Splitting reduction_splitting = {divide, split, note_origin, merge, .fills_chunks = true};
