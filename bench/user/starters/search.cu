/* Finds every occurrence of a pattern in a text, overlapping ones too. matches[0] gets their number, and
 * matches[1] the offset of the first, or UINT64_MAX if there is none. Each thread tries its share of the
 * offsets, and joins its results to the totals atomically.
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify search --source=THIS_FILE
 *     gpubench run search --source=THIS_FILE
 */
#include <gpubench.h>

__global__ void find(const uint8_t *text, const uint8_t *pattern, unsigned long long *matches, size_t n,
                     size_t length) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long count = 0, first = UINT64_MAX;
    for (size_t at = i; at + length <= n; at += gridDim.x * blockDim.x) {
        size_t same = 0;
        while (same < length && text[at + same] == pattern[same])
            same++;
        count += same == length;
        if (same == length && at < first)
            first = at;
    }
    atomicAdd(&matches[0], count);
    atomicMin(&matches[1], first);
}

void solve(gpubench_context *context, const uint8_t *text, const uint8_t *pattern, uint64_t *matches,
           size_t n, size_t length) {
    unsigned threads = context->block ? context->block : 256;
    cudaMemsetAsync(&matches[0], 0, sizeof *matches, context->stream);
    cudaMemsetAsync(&matches[1], 0xff, sizeof *matches, context->stream);
    find<<<256, threads, 0, context->stream>>>(text, pattern, (unsigned long long *)matches, n, length);
}
