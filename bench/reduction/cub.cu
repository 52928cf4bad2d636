/* The reduction by CUB. */
#include <cub/device/device_reduce.cuh>

#include "bench/cub.h"

extern "C" {
#include "bench/reduction/reduction.h"
}

namespace {

/* With no scratch, CUB only says how much it needs. */
using Call = cudaError_t (*)(void *scratch, size_t &bytes, const Job *job, uint64_t count);

struct State {
    Call call;
    Span scratch;
    uint64_t count;
};

template <Op op, typename In, typename Out, typename Count>
cudaError_t reduce_counted(void *scratch, size_t &bytes, const Job *job, Count count) {
    const In *input = static_cast<const In *>(span_native(job->inputs[0]));
    Out *output = static_cast<Out *>(span_native(job->outputs[0]));
    cudaStream_t stream = static_cast<cudaStream_t>(queue_native(job->queue));
    if constexpr (op == OP_MIN)
        return cub::DeviceReduce::Min(scratch, bytes, input, output, count, stream);
    else if constexpr (op == OP_MAX)
        return cub::DeviceReduce::Max(scratch, bytes, input, output, count, stream);
    else
        return cub::DeviceReduce::Sum(scratch, bytes, input, output, count, stream);
}

/* CUB picks its index type from the count's, and is at its best with 32 bits. */
template <Op op, typename In, typename Out>
cudaError_t reduce(void *scratch, size_t &bytes, const Job *job, uint64_t count) {
    if (count <= INT32_MAX)
        return reduce_counted<op, In, Out>(scratch, bytes, job, static_cast<int>(count));
    return reduce_counted<op, In, Out>(scratch, bytes, job, count);
}

/* Integers are added unsigned, since a partial sum may wrap on the way to an answer that fits. */
template <typename In, typename Sum> Call call_for(Op op) {
    return op == OP_MIN   ? reduce<OP_MIN, In, In>
           : op == OP_MAX ? reduce<OP_MAX, In, In>
                          : reduce<OP_SUM, In, Sum>;
}

void prepare(Job *job, Type type, Op op) {
    State *state = static_cast<State *>(job_state(job, sizeof(State)));
    state->count = job->inputs[0].bytes / type_size(type);
    state->call = type == TYPE_I32   ? call_for<int32_t, uint64_t>(op)
                  : type == TYPE_I64 ? call_for<int64_t, uint64_t>(op)
                  : type == TYPE_F32 ? call_for<float, float>(op)
                                     : call_for<double, double>(op);
    cub_note_version(job);
    if (CUB_VERSION < 200200 && state->count > INT32_MAX)
        job_skip(job, "this CUB counts elements in 32 bits");
    size_t bytes = 0;
    cub_check(job, state->call(nullptr, bytes, job, state->count));
    state->scratch = job_scratch(job, bytes);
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
    size_t bytes = state->scratch.bytes;
    cub_check(job, state->call(span_native(state->scratch), bytes, job, state->count));
}
