/* Finds every occurrence of a pattern in a text, overlapping ones too. matches[0] gets their number, and
 * matches[1] the offset of the first, or UINT64_MAX if there is none. Each thread of a first launch takes
 * every PARTS-th offset, and one thread then joins their results.
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify search --source=THIS_FILE
 *     gpubench run search --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static const size_t PARTS = 16384;
static const gpubench_grid ONE_THREAD = {{1}, {1}};

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const uint8_t *text, const uint8_t *pattern, uint64_t *matches,
           size_t n, size_t length) {
    uint64_t *parts = gpubench_scratch(context, 2 * PARTS * sizeof(uint64_t));
    gpubench_launch(context, "find_parts", covering(context, PARTS), text, pattern, parts, n, length, PARTS);
    gpubench_launch(context, "join_parts", ONE_THREAD, parts, matches, PARTS);
}

#else
#include <gpubench_dialect.h>

KERNEL void find_parts(const GLOBAL u8 *text, const GLOBAL u8 *pattern, GLOBAL u64 *out, u64 n, u64 length,
                       u64 parts) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    u64 count = 0, first = ~(u64)0;
    for (u64 at = i; at + length <= n; at += parts) {
        u64 same = 0;
        while (same < length && text[at + same] == pattern[same])
            same++;
        count += same == length;
        if (same == length && at < first)
            first = at;
    }
    out[2 * i] = count;
    out[2 * i + 1] = first;
}

KERNEL void join_parts(const GLOBAL u64 *in, GLOBAL u64 *matches, u64 parts) {
    u64 count = 0, first = ~(u64)0;
    for (u64 i = 0; i < parts; i++) {
        count += in[2 * i];
        first = min(first, in[2 * i + 1]);
    }
    matches[0] = count;
    matches[1] = first;
}

#endif
