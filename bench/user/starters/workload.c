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

static void naive(gpubench_context *context, const float *in, float *out, size_t n, size_t radius) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) {
        float sum = 0;
        for (size_t j = i < radius ? 0 : i - radius; j <= i + radius && j < n; j++)
            sum += in[j];
        out[i] = sum;
    }
}

void describe(gpubench_workload *w) {
    size_t n = gpubench_size(w, "elements", 1 << 26, 1 << 22); /* the defaults on GPUs, and on CPUs */
    gpubench_option(w, "radius", 2, 0, 64, "neighbours on each side");
    gpubench_input(w, "in", GPUBENCH_F32, n);
    gpubench_output(w, "out", GPUBENCH_F32, n);
    gpubench_variant(w, naive, "a range of the outputs for each thread");
}
