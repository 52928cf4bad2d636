/* The reduction on the serial and OpenMP backends.
 *
 *     plain   one loop, with OpenMP's reduction clause
 *     tuned   a range per thread (simd.c), joined in a fixed order */
#include "bench/reduction/partial.h"

#include "backends/threads.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a reduction clause and a type take none */
#define PRAGMA(text) _Pragma(#text)
#define PLAIN_LOOP(clause, statement)                                                                        \
    PRAGMA(omp parallel for clause num_threads(threads) if (threads > 1))                                    \
    for (uint64_t i = 0; i < count; i++)                                                                     \
    statement

/* f32 is summed in f64, since one long chain of f32 additions stops growing near 2^24 times a term. */
#define DEFINE_PLAIN(name, Element, Sum)                                                                     \
    static Sum name(Op op, const Element *x, const Element *y, uint64_t count, int threads) {                \
        Sum sum = 0;                                                                                         \
        Element extreme = count ? x[0] : 0;                                                                  \
        if (op == OP_MIN) {                                                                                  \
            PLAIN_LOOP(reduction(min : extreme), extreme = x[i] < extreme ? x[i] : extreme);                 \
        } else if (op == OP_MAX) {                                                                           \
            PLAIN_LOOP(reduction(max : extreme), extreme = x[i] > extreme ? x[i] : extreme);                 \
        } else if (op == OP_DOT) {                                                                           \
            PLAIN_LOOP(reduction(+ : sum), sum += (Sum)x[i] * (Sum)y[i]);                                    \
        } else {                                                                                             \
            PLAIN_LOOP(reduction(+ : sum), sum += (Sum)x[i]);                                                \
        }                                                                                                    \
        return op == OP_MIN || op == OP_MAX ? (Sum)extreme : sum;                                            \
    }

/* The textbook's two passes: one for the mean, and one for the deviations from it. */
#define DEFINE_VARIANCE(name, Element, value)                                                                  \
    static Moments name(const Element *x, uint64_t count, int threads) {                                       \
        double first = value(x, 0), shifted = 0, sum = 0, squares = 0;                                         \
        PLAIN_LOOP(reduction(+ : shifted), shifted += value(x, i) - first);                                    \
        double mean = first + shifted / (double)count;                                                         \
        PLAIN_LOOP(reduction(+ : sum, squares), {                                                            \
            double deviation = value(x, i) - mean;                                                           \
            sum += deviation;                                                                                \
            squares += deviation * deviation;                                                                \
        }) \
        return moments_of(mean, (double)count, sum, squares);                                                  \
    }

#define ITSELF(x, i) (double)x[i]
#define FROM_FIRST(x, i) distance_from(x[0], x[i])

/* The mean of integers needs a sum that cannot overflow. */
#define DEFINE_WIDE_SUM(name, Element)                                                                       \
    static Wide name(const Element *x, uint64_t count, int threads) {                                        \
        Int128 sum = 0;                                                                                      \
        PLAIN_LOOP(reduction(+ : sum), sum += x[i]);                                                         \
        return (Wide){(uint64_t)sum, (uint64_t)(sum >> 64)};                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_PLAIN(plain_i32, int32_t, uint64_t)
DEFINE_PLAIN(plain_i64, int64_t, uint64_t)
DEFINE_PLAIN(plain_f32, float, double)
DEFINE_PLAIN(plain_f64, double, double)
DEFINE_VARIANCE(variance_i32, int32_t, ITSELF)
DEFINE_VARIANCE(variance_i64, int64_t, FROM_FIRST)
DEFINE_VARIANCE(variance_f32, float, ITSELF)
DEFINE_VARIANCE(variance_f64, double, ITSELF)
DEFINE_WIDE_SUM(wide_sum_i32, int32_t)
DEFINE_WIDE_SUM(wide_sum_i64, int64_t)

void reduction_plain_run(Job *job) {
    const void *x = span_native(job->inputs[0]), *y = span_native(job->inputs[1]);
    Type type = job->problem->type;
    Op op = reduction_op(job->problem);
    uint64_t count = job->problem->elements;
    int threads = job->threads;
    Partial total = {count};
    if (op == OP_VARIANCE)
        total.moments = type == TYPE_I32   ? variance_i32(x, count, threads)
                        : type == TYPE_I64 ? variance_i64(x, count, threads)
                        : type == TYPE_F32 ? variance_f32(x, count, threads)
                                           : variance_f64(x, count, threads);
    else if (type_is_float(type))
        total.real =
            type == TYPE_F32 ? plain_f32(op, x, y, count, threads) : plain_f64(op, x, y, count, threads);
    else if (op == OP_MEAN)
        total.whole = type == TYPE_I32 ? wide_sum_i32(x, count, threads) : wide_sum_i64(x, count, threads);
    else
        total.whole.low =
            type == TYPE_I32 ? plain_i32(op, x, y, count, threads) : plain_i64(op, x, y, count, threads);
    reduction_store(job->problem, total, span_native(job->outputs[0]));
}

typedef struct Shares {
    const Job *job;
    Partial *parts;
} Shares;

static void reduce_share(void *context, Range range, int part) {
    const Shares *shares = context;
    const Job *job = shares->job;
    Op op = reduction_op(job->problem);
    uint64_t offset = range.begin * type_size(job->problem->type), count = range.end - range.begin;
    const char *first = span_native(job->inputs[0]), *second = span_native(job->inputs[op == OP_DOT]);
    RangeReducer *reduce = SIMD_SELECT(reduction_range, job->isa);
    shares->parts[part] = count ? reduce(job->problem->type, op, first + offset, second + offset, count,
                                         reduction_origin(job->problem, first))
                                : (Partial){0};
}

void reduction_simd_run(Job *job) {
    Partial parts[THREADS_LIMIT];
    int threads = job_threads_for(job, job->inputs[0].bytes);
    threads_share(threads, job->problem->elements, 1024, reduce_share, &(Shares){job, parts});
    for (int i = 1; i < threads; i++)
        parts[0] = reduction_join(job->problem, parts[0], parts[i]);
    reduction_store(job->problem, parts[0], span_native(job->outputs[0]));
}
