/* Counts the newlines of a text into counts[0], and its words into counts[1]. A word starts at a byte
 * that is not white space and that follows white space or the start of the text. Each thread counts its
 * share, and adds that to the totals atomically.
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify wordcount --source=THIS_FILE
 *     gpubench run wordcount --source=THIS_FILE
 */
#include <gpubench.h>

__device__ int is_space(uint8_t byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

__global__ void count(const uint8_t *text, unsigned long long *counts, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long lines = 0, words = 0;
    for (size_t at = i; at < n; at += gridDim.x * blockDim.x) {
        lines += text[at] == '\n';
        words += !is_space(text[at]) && (at == 0 || is_space(text[at - 1]));
    }
    atomicAdd(&counts[0], lines);
    atomicAdd(&counts[1], words);
}

void solve(gpubench_context *context, const uint8_t *text, uint64_t *counts, size_t n) {
    unsigned threads = context->block ? context->block : 256;
    cudaMemsetAsync(counts, 0, 2 * sizeof *counts, context->stream);
    count<<<256, threads, 0, context->stream>>>(text, (unsigned long long *)counts, n);
}
