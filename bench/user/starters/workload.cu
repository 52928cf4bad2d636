/* A workload of your own. This one is a stencil: each output is the sum of the inputs within --radius.
 *
 *     gpubench verify THIS_FILE
 *     gpubench run THIS_FILE --radius=1,8 --shmoo
 */
#include <gpubench.h>

/* The right answer, on the host. Its parameters are those that `describe` declares: the inputs, the outputs,
 * the sizes and the options. Every rung takes the same. */
static void reference(gpubench_context *context, const float *in, float *out, size_t n, size_t radius) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = i < radius ? 0 : i - radius; j <= i + radius && j < n; j++)
            out[i] += in[j]; /* only the reference's outputs start as zeros */
}

__global__ void add_neighbours(const float *in, float *out, size_t n, size_t radius) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (size_t j = i < radius ? 0 : i - radius; j <= i + radius && j < n; j++)
        sum += in[j];
    if (i < n)
        out[i] = sum;
}

static void naive(gpubench_context *context, const float *in, float *out, size_t n, size_t radius) {
    unsigned threads = context->block ? context->block : 256;
    add_neighbours<<<(n + threads - 1) / threads, threads, 0, context->stream>>>(in, out, n, radius);
}

void describe(gpubench_workload *w) {
    size_t n = gpubench_size(w, "elements", 1 << 26, 1 << 22); /* the defaults on GPUs, and on CPUs */
    gpubench_option(w, "radius", 2, 0, 64, "neighbours on each side");
    gpubench_input(w, "in", GPUBENCH_F32, n);
    gpubench_output(w, "out", GPUBENCH_F32, n);
    gpubench_variant(w, naive, "a thread for each output");
}
