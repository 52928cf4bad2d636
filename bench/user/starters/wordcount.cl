/* Counts the newlines of a text into counts[0], and its words into counts[1]. A word starts at a byte
 * that is not white space and that follows white space or the start of the text. Each thread of a first
 * launch takes every PARTS-th byte, and one thread then joins their results.
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify wordcount --source=THIS_FILE
 *     gpubench run wordcount --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static const size_t PARTS = 16384;
static const gpubench_grid ONE_THREAD = {{1}, {1}};

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const uint8_t *text, uint64_t *counts, size_t n) {
    uint64_t *parts = gpubench_scratch(context, 2 * PARTS * sizeof(uint64_t));
    gpubench_launch(context, "count_parts", covering(context, PARTS), text, parts, n, PARTS);
    gpubench_launch(context, "join_parts", ONE_THREAD, parts, counts, PARTS);
}

#else
#include <gpubench_dialect.h>

DEVICE int is_space(u8 byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

KERNEL void count_parts(const GLOBAL u8 *text, GLOBAL u64 *out, u64 n, u64 parts) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    u64 lines = 0, words = 0;
    for (u64 at = i; at < n; at += parts) {
        lines += text[at] == '\n';
        words += !is_space(text[at]) && (at == 0 || is_space(text[at - 1]));
    }
    out[2 * i] = lines;
    out[2 * i + 1] = words;
}

KERNEL void join_parts(const GLOBAL u64 *in, GLOBAL u64 *counts, u64 parts) {
    u64 lines = 0, words = 0;
    for (u64 i = 0; i < parts; i++) {
        lines += in[2 * i];
        words += in[2 * i + 1];
    }
    counts[0] = lines;
    counts[1] = words;
}

#endif
