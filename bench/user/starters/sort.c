/* Sorts n keys into rising order. This is a merge sort: each pass merges pairs of sorted runs into runs
 * twice as long.
 *
 * This runs on one core, and with OpenMP. Leave the input as it is.
 *
 *     gpubench verify sort --source=THIS_FILE
 *     gpubench run sort --source=THIS_FILE
 */
#include <gpubench.h>
#include <string.h>

static void merge(const uint32_t *from, uint32_t *to, size_t begin, size_t middle, size_t end) {
    for (size_t left = begin, right = middle, i = begin; i < end; i++)
        to[i] = right == end || (left < middle && from[left] <= from[right]) ? from[left++] : from[right++];
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

void solve(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    uint32_t *spare = gpubench_scratch(context, n * sizeof *spare);
    const uint32_t *from = in;
    for (size_t run = 1; run < n; run *= 2) {
        uint32_t *to = from == out ? spare : out;
#pragma omp parallel for
        for (size_t begin = 0; begin < n; begin += 2 * run)
            merge(from, to, begin, smaller(begin + run, n), smaller(begin + 2 * run, n));
        from = to;
    }
    if (from != out)
        memcpy(out, from, n * sizeof *out);
}
