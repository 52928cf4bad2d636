/* The sort by CUB. */
#include <cub/device/device_radix_sort.cuh>

#include "bench/cub.h"

extern "C" {
#include "bench/sort/sort.h"
}

namespace {

/* With no scratch, CUB only says how much it needs. */
using Sorter = cudaError_t (*)(void *scratch, size_t &bytes, const Job *job);

struct State {
    Sorter sorter;
    Span scratch;
};

template <typename Key, bool has_values> cudaError_t sort(void *scratch, size_t &bytes, const Job *job) {
    auto keys = static_cast<const Key *>(span_native(job->inputs[0]));
    auto keys_out = static_cast<Key *>(span_native(job->outputs[0]));
    auto count = static_cast<uint32_t>(job->problem->elements); /* CUB is at its best with 32-bit offsets */
    auto stream = static_cast<cudaStream_t>(queue_native(job->queue));
    if constexpr (has_values)
        return cub::DeviceRadixSort::SortPairs(
            scratch, bytes, keys, keys_out, static_cast<const uint32_t *>(span_native(job->inputs[1])),
            static_cast<uint32_t *>(span_native(job->outputs[1])), count, 0, 8 * sizeof(Key), stream);
    else
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, keys_out, count, 0, 8 * sizeof(Key),
                                              stream);
}

template <typename Key> Sorter sorter_of(const Problem *problem) {
    return sort_has_values(problem) ? sort<Key, true> : sort<Key, false>;
}

Sorter sorter_for(const Problem *problem) {
    return problem->type == TYPE_U32   ? sorter_of<uint32_t>(problem)
           : problem->type == TYPE_I32 ? sorter_of<int32_t>(problem)
           : problem->type == TYPE_F32 ? sorter_of<float>(problem)
           : problem->type == TYPE_U64 ? sorter_of<uint64_t>(problem)
           : problem->type == TYPE_I64 ? sorter_of<int64_t>(problem)
                                       : sorter_of<double>(problem);
}

size_t call(Job *job, Sorter sorter, Span scratch) {
    size_t bytes = scratch.bytes;
    cub_check(job, sorter(span_native(scratch), bytes, job));
    return bytes;
}

} // namespace

void sort_cub_prepare(Job *job) {
    cub_note_version(job);
    if (static_cast<const SortReference *>(job->problem->reference)->has_both_zeros)
        job_skip(job, "the input has both -0 and 0, which CUB takes as equal");
    Sorter sorter = sorter_for(job->problem);
    *static_cast<State *>(job_state(job, sizeof(State))) = {sorter, job_scratch(job, call(job, sorter, {}))};
}

void sort_cub_run(Job *job) {
    auto state = static_cast<const State *>(job->state);
    call(job, state->sorter, state->scratch);
}
