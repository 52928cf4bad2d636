/* The CPU's rung 1, `textbook`: Cooley and Tukey's radix-2 FFT, on one row or column at a time.
 *
 * This is the starting point. Each row or column is copied to a buffer in bit-reversed order, transformed
 * there as in 1_textbook.cl, and copied back; the loops are in cpu_textbook_typed.h. It is slow because it
 * works on one point at a time, and because a column uses one point of each cache line that it reads. `tuned`
 * mends both by giving each SIMD lane a row or column of its own. */
#include "bench/fft/fft.h"

#include "backends/threads.h"

typedef struct Textbook {
    Transform transform;
    uint64_t longest; /* side */
    void *roots;      /* of unity, for that side */
    void *lines;      /* one for each thread */
    void *spectrum;   /* the filter's */
} Textbook;

/* One transform of each line along the middle axis of [][length][inner]. */
typedef struct AxisPass {
    const Textbook *textbook;
    uint64_t length, inner;
    const void *from;
    void *to;
    bool from_real, to_real, is_inverse, filters;
} AxisPass;

#define Real float
#define TYPED(name) name##_f32
#include "bench/fft/ladder/cpu_textbook_typed.h"
#undef Real
#undef TYPED

#define Real double
#define TYPED(name) name##_f64
#include "bench/fft/ladder/cpu_textbook_typed.h"

void fft_host_textbook_prepare(Job *job) {
    Textbook *textbook = job_state(job, sizeof *textbook);
    Transform transform = textbook->transform = fft_transform(job->problem);
    Type type = job->problem->type;
    if (!size_is_power_of_two(transform.width * transform.height)) {
        job_skip(job, "this rung needs sides that are powers of two");
        return;
    }
    uint64_t longest = textbook->longest = size_max(transform.width, transform.height);
    uint64_t lines = size_min(job->problem->elements / longest, (uint64_t)job->threads);
    uint64_t points = size_max(lines * longest, size_min(transform.width, transform.height) * job->threads);
    textbook->roots = span_native(job_scratch(job, longest * type_size(type)));
    textbook->lines = span_native(job_scratch(job, points * 2 * type_size(type)));
    if (transform.op == FFT_HIGHPASS)
        textbook->spectrum = span_native(job_scratch(job, 2 * job->inputs[0].bytes));
    for (uint64_t k = 0; job_ok(job) && k < longest / 2; k++)
        fft_set_complex(type, textbook->roots, k, fft_root(k, longest));
}

static void transform_axis(Job *job, AxisPass pass) {
    uint64_t lines = job->problem->elements / pass.length;
    pass.textbook = job->state;
    threads_share(lines < (uint64_t)job->threads ? 1 : job_threads_for(job, 16 * job->inputs[0].bytes), lines,
                  1, job->problem->type == TYPE_F32 ? transform_lines_f32 : transform_lines_f64, &pass);
}

void fft_host_textbook_run(Job *job) {
    const Textbook *textbook = job->state;
    uint64_t width = textbook->transform.width, height = textbook->transform.height;
    bool is_filter = textbook->transform.op == FFT_HIGHPASS,
         is_inverse = textbook->transform.op == FFT_INVERSE;
    void *input = span_native(job->inputs[0]), *output = span_native(job->outputs[0]);
    void *spectrum = is_filter ? textbook->spectrum : output;
    transform_axis(
        job, (AxisPass){NULL, width, 1, input, spectrum, .from_real = is_filter, .is_inverse = is_inverse});
    if (height > 1)
        transform_axis(job, (AxisPass){NULL, height, width, spectrum, spectrum, .is_inverse = is_inverse});
    if (!is_filter)
        return;
    transform_axis(job,
                   (AxisPass){NULL, height, width, spectrum, spectrum, .is_inverse = true, .filters = true});
    transform_axis(job, (AxisPass){NULL, width, 1, spectrum, output, .to_real = true, .is_inverse = true});
}
