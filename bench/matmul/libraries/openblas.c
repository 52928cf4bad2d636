/* The product by OpenBLAS, on the job's threads and cores. */
#include "backends/threads.h"
#include "base/library.h"
#include "base/memory.h"
#include "base/system.h"
#include "bench/matmul/matmul.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111, TRANSPOSE = 112 };
enum { BUILT_SERIAL, BUILT_WITH_PTHREADS, BUILT_WITH_OPENMP };

/* What it maps for each thread, on x86-64. */
enum { BUFFER_BYTES = 129 << 20 };

static const char *const FILES[] = {"libopenblas.so.0", "libopenblas.so", NULL};
static const char FIX[] = "install libopenblas0-pthread";

static struct {
    void (*sgemm)(int layout, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                  int c_stride);
    void (*dgemm)(int layout, int transpose_a, int transpose_b, int m, int n, int k, double alpha,
                  const double *a, int a_stride, const double *b, int b_stride, double beta, double *c,
                  int c_stride);
    void (*sgemv)(int layout, int transpose, int rows, int columns, float alpha, const float *matrix,
                  int stride, const float *x, int x_step, float beta, float *y, int y_step);
    void (*dgemv)(int layout, int transpose, int rows, int columns, double alpha, const double *matrix,
                  int stride, const double *x, int x_step, double beta, double *y, int y_step);
    void (*set_threads)(int count);
    int (*get_threads)(void), (*threading)(void);
    const char *(*configuration)(void), *(*kernel)(void);
    /* Some builds lack these. */
    int (*set_affinity)(int thread, size_t bytes, cpu_set_t *cores), (*stop_threads)(void);
    void (*forget_kernel)(void), (*choose_kernel)(void);
    int *pool_size;
    void *(*take_buffer)(int position);
    void (*return_buffer)(void *buffer);
    int buffers; /* that it is known to have mapped */
    bool is_kernel_forced;
} openblas;

static void load_optional(const char *name, void *pointer) {
    library_load(FILES, (const Symbol[]){{name, pointer}, {0}}, FIX, &(Error){0});
}

/* On a CPU newer than itself, OpenBLAS falls back to its SSE3 or AVX2 kernel, which is far slower. */
static void correct_kernel(Isa isa) {
    bool fell_back = (isa >= ISA_AVX2 && strcasecmp(openblas.kernel(), "Prescott") == 0) ||
                     (isa == ISA_AVX512 && strcasecmp(openblas.kernel(), "Haswell") == 0);
    if (!fell_back || openblas.is_kernel_forced || !openblas.forget_kernel || !openblas.choose_kernel)
        return;
    setenv("OPENBLAS_CORETYPE", isa == ISA_AVX512 ? "SkylakeX" : "Haswell", 1);
    openblas.forget_kernel();
    openblas.choose_kernel();
}

static bool buffers_fit(int count, Error *error) {
    uint64_t bytes = (uint64_t)count * BUFFER_BYTES, left = memory_limit_left();
    return bytes <= left ||
           error_set(
               error, ERROR_LIMIT, "OpenBLAS needs %s more memory for its threads' buffers, and %s is left%s",
               label_bytes((double)bytes).text, label_bytes((double)left).text, memory_limit_label().text);
}

static bool load(Error *error) {
    static const Symbol symbols[] = {
        {"cblas_sgemm", &openblas.sgemm},
        {"cblas_dgemm", &openblas.dgemm},
        {"cblas_sgemv", &openblas.sgemv},
        {"cblas_dgemv", &openblas.dgemv},
        {"openblas_set_num_threads", &openblas.set_threads},
        {"openblas_get_num_threads", &openblas.get_threads},
        {"openblas_get_parallel", &openblas.threading},
        {"openblas_get_config", &openblas.configuration},
        {"openblas_get_corename", &openblas.kernel},
        {0},
    };
    if (openblas.kernel)
        return true;
    /* Or it starts a thread on every core as it loads, and each maps a buffer. */
    if (memory_is_limited())
        setenv("OPENBLAS_NUM_THREADS", "1", 1);
    /* Some versions, such as 0.3.29, map one even then. */
    if (!buffers_fit(1, error) || !library_load(FILES, symbols, FIX, error))
        return false;
    load_optional("openblas_setaffinity", &openblas.set_affinity);
    load_optional("blas_thread_shutdown_", &openblas.stop_threads);
    load_optional("blas_num_threads", &openblas.pool_size);
    load_optional("gotoblas_dynamic_quit", &openblas.forget_kernel);
    load_optional("gotoblas_dynamic_init", &openblas.choose_kernel);
    load_optional("blas_memory_alloc", &openblas.take_buffer);
    load_optional("blas_memory_free", &openblas.return_buffer);
    openblas.is_kernel_forced = getenv("OPENBLAS_CORETYPE");
    correct_kernel(isa_of_host());
    return true;
}

static bool has_own_threads(void) {
    return openblas.threading() == BUILT_WITH_PTHREADS;
}

/* When it is refused a buffer, OpenBLAS asks again for ever. It keeps those that it has, so under a limit
 * they are mapped here, while they are known to fit. */
static bool reserve_buffers(Job *job) {
    int count = job->threads + (openblas.threading() == BUILT_WITH_OPENMP);
    if (!memory_is_limited() || count <= openblas.buffers)
        return true;
    if (!buffers_fit(count - openblas.buffers, &job->device->error))
        return false;
    void **buffers = memory_new((size_t)count, sizeof *buffers);
    for (int i = 0; i < count && openblas.take_buffer && openblas.return_buffer; i++)
        buffers[i] = openblas.take_buffer(0);
    for (int i = 0; i < count && openblas.return_buffer && buffers[i]; i++)
        openblas.return_buffer(buffers[i]);
    free(buffers);
    openblas.buffers = count;
    return true;
}

/* Idle ones spin, which would cost the next variant. OpenBLAS starts them again when it needs them. */
static void stop_threads(void *unused) {
    (void)unused;
    if (!has_own_threads() || !openblas.stop_threads)
        return;
    openblas.set_threads(1);
    openblas.stop_threads();
    /* Or it would start as many as it ever had, and those not needed would spin on the caller's core. */
    if (openblas.pool_size)
        *openblas.pool_size = 1;
}

static void note_cores(void *cores, Range range, int part) {
    (void)range;
    sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)cores + part);
}

/* Its threads inherit the caller's one core, so each is moved to that of one of ours. It counts the caller
 * last. */
static void place_threads(Job *job) {
    if (!openblas.set_affinity) {
        job_skip(job, "this OpenBLAS cannot pin its threads; use 0.3.10 or later");
        return;
    }
    cpu_set_t *cores = memory_new((size_t)job->threads, sizeof *cores);
    threads_share(job->threads, (uint64_t)job->threads, 1, note_cores, cores);
    for (int i = 1; i < job->threads; i++)
        openblas.set_affinity(i - 1, sizeof *cores, &cores[i]);
    free(cores);
}

static void multiply_vector(Type type, int transpose, int rows, int columns, const void *matrix,
                            const void *x, void *y) {
    if (type == TYPE_F64)
        openblas.dgemv(ROW_MAJOR, transpose, rows, columns, 1, matrix, columns, x, 1, 0, y, 1);
    else
        openblas.sgemv(ROW_MAJOR, transpose, rows, columns, 1, matrix, columns, x, 1, 0, y, 1);
}

static void multiply(const Job *job, bool uses_gemv) {
    /* Ours would spin on the same cores. This does nothing unless the runner has woken them since the last
     * run. */
    if (job->threads > 1 && has_own_threads())
        threads_stop_idle();
    Product product = matmul_product(job->problem);
    int m = (int)product.m, n = (int)product.n, k = (int)product.k;
    const void *a = span_native(job->inputs[0]), *b = span_native(job->inputs[1]);
    void *c = span_native(job->outputs[0]);
    if (uses_gemv && n == 1)
        multiply_vector(job->problem->type, NO_TRANSPOSE, m, k, a, b, c);
    else if (uses_gemv)
        multiply_vector(job->problem->type, TRANSPOSE, k, n, b, a, c);
    else if (job->problem->type == TYPE_F64)
        openblas.dgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c, n);
    else
        openblas.sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c, n);
}

/* Either routine can be several times as fast as the other, by the shape and the version. */
static bool gemv_is_faster(const Job *job) {
    enum { TRIALS = 3, LEAST_WORK = 1 << 16 };
    uint64_t calls = size_divide_up(LEAST_WORK, job->problem->elements + 64);
    double least[2] = {INFINITY, INFINITY};
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        double start = system_now_ns();
        for (uint64_t call = 0; call < calls; call++)
            multiply(job, trial % 2);
        least[trial % 2] = fmin(least[trial % 2], system_now_ns() - start);
    }
    return least[1] < least[0];
}

void matmul_openblas_prepare(Job *job) {
    Product product = matmul_product(job->problem);
    if (size_max(product.m, size_max(product.n, product.k)) > INT_MAX)
        job_skip(job, "OpenBLAS counts rows and columns in 32 bits");
    if (!job_ok(job) || !load(&job->device->error) || !reserve_buffers(job))
        return;
    /* The configuration starts with the name and the version. */
    char version[32] = "";
    sscanf(openblas.configuration(), "OpenBLAS %31s", version);
    snprintf(job->notes.library, sizeof job->notes.library, "OpenBLAS %s (%s)", version, openblas.kernel());
    if (openblas.is_kernel_forced)
        job->notes.caveat =
            "OPENBLAS_CORETYPE chose its kernel, which may not be its fastest (try without it)";
    openblas.set_threads(job->threads);
    job_defer(job, stop_threads, NULL);
    if (openblas.get_threads() != job->threads)
        job_skip(job, "this OpenBLAS has a limit of %d threads", openblas.get_threads());
    else if (job->threads == 1)
        stop_threads(NULL);
    else if (has_own_threads())
        place_threads(job);
    bool *uses_gemv = job_state(job, sizeof *uses_gemv);
    *uses_gemv =
        job_ok(job) && (product.m == 1 || product.n == 1) && (job->is_untimed || gemv_is_faster(job));
}

void matmul_openblas_run(Job *job) {
    multiply(job, *(const bool *)job->state);
}
