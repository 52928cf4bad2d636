/* The reduction by CUB. */
#include <cub/device/device_reduce.cuh>

#include "bench/cub.h"

extern "C" {
#include "bench/reduction/reduction.h"
}

namespace {

/* CUB is at its best with 32-bit counts, and its 64-bit kernels would double the time to build this file. So
 * a longer input is reduced in slices of about 2^31 elements, and then their results are. */
constexpr uint64_t SLICE = (UINT64_C(1) << 31) - (1 << 20);

/* With no scratch, CUB only says how much it needs. */
using Call = cudaError_t (*)(void *scratch, size_t &bytes, const void *from, void *to, int count,
                             void *stream);

struct State {
    Call call, join;
    Span scratch, results;
    uint64_t count, element_bytes, result_bytes;
};

template <Op op, typename In, typename Out>
cudaError_t reduce(void *scratch, size_t &bytes, const void *from, void *to, int count, void *queue) {
    auto input = static_cast<const In *>(from);
    auto output = static_cast<Out *>(to);
    auto stream = static_cast<cudaStream_t>(queue);
    if constexpr (op == OP_MIN)
        return cub::DeviceReduce::Min(scratch, bytes, input, output, count, stream);
    else if constexpr (op == OP_MAX)
        return cub::DeviceReduce::Max(scratch, bytes, input, output, count, stream);
    else
        return cub::DeviceReduce::Sum(scratch, bytes, input, output, count, stream);
}

/* Integers are added unsigned, since a partial sum may wrap on the way to an answer that fits. */
template <typename In, typename Sum> Call call_for(Op op) {
    return op == OP_MIN   ? reduce<OP_MIN, In, In>
           : op == OP_MAX ? reduce<OP_MAX, In, In>
                          : reduce<OP_SUM, In, Sum>;
}

Call call_for(Type type, Op op) {
    return type == TYPE_I32   ? call_for<int32_t, uint64_t>(op)
           : type == TYPE_I64 ? call_for<int64_t, uint64_t>(op)
           : type == TYPE_F32 ? call_for<float, float>(op)
                              : call_for<double, double>(op);
}

size_t invoke(Job *job, Call call, Span scratch, Span from, Span to, uint64_t count) {
    size_t bytes = scratch.bytes;
    cub_check(job, call(span_native(scratch), bytes, span_native(from), span_native(to),
                        static_cast<int>(count), queue_native(job->queue)));
    return bytes;
}

void prepare(Job *job, Type type, Op op) {
    Type result = type == TYPE_I32 && op == OP_SUM ? TYPE_I64 : type;
    uint64_t count = job->inputs[0].bytes / type_size(type), slices = size_divide_up(count, SLICE);
    Call call = call_for(type, op), join = call_for(result, op);
    cub_note_version(job);
    size_t bytes = size_max(invoke(job, call, {}, {}, {}, size_min(count, SLICE)),
                            invoke(job, join, {}, {}, {}, slices));
    *static_cast<State *>(job_state(job, sizeof(State))) = {call,
                                                            join,
                                                            job_scratch(job, bytes),
                                                            job_scratch(job, slices * type_size(result)),
                                                            count,
                                                            type_size(type),
                                                            type_size(result)};
}

} // namespace

bool reduction_cub_applies(const Problem *problem) {
    Op op = reduction_op(problem);
    return op == OP_SUM || op == OP_MIN || op == OP_MAX;
}

void reduction_cub_prepare(Job *job) {
    prepare(job, job->problem->type, reduction_op(job->problem));
}

void reduction_cub_prepare_sum_i32(Job *job) {
    prepare(job, TYPE_I32, OP_SUM);
}

void reduction_cub_run(Job *job) {
    const State *state = static_cast<const State *>(job->state);
    if (state->count <= SLICE) {
        invoke(job, state->call, state->scratch, job->inputs[0], job->outputs[0], state->count);
        return;
    }
    uint64_t slices = 0;
    for (uint64_t first = 0; first < state->count; first += SLICE, slices++) {
        uint64_t count = size_min(SLICE, state->count - first);
        invoke(job, state->call, state->scratch,
               span_part(job->inputs[0], first * state->element_bytes, count * state->element_bytes),
               span_part(state->results, slices * state->result_bytes, state->result_bytes), count);
    }
    invoke(job, state->join, state->scratch, state->results, job->outputs[0], slices);
}
