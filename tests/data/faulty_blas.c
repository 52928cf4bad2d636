/* Stands in for OpenBLAS, with the fault that $FAULT names. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int has(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

/* These faults spare other sizes than $FAULT_ROWS, if that is set. */
static void fail_to_return(int rows) {
    const char *chosen = getenv("FAULT_ROWS");
    if (chosen && strtol(chosen, NULL, 10) != rows)
        return;
    if (has("crash") || has("hang"))
        printf("last words of %ld\n", (long)getpid());
    if (has("crash"))
        raise(SIGSEGV);
    if (has("bus"))
        raise(SIGBUS);
    if (has("abort"))
        abort();
    if (has("exit"))
        exit(0);
    while (has("hang"))
        pause();
}

void cblas_sgemm(int order, int trans_a, int trans_b, int m, int n, int k, float alpha, float *a, int lda,
                 const float *b, int ldb, float beta, float *c, int ldc) {
    static int count;
    count++;
    fail_to_return(m);
    if (has("lazy") && count > 1 && !isnan(c[0]))
        return;
    for (int row = 0; row < m; row++) {
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int i = 0; i < k; i++)
                sum += a[row * lda + i] * b[i * ldb + column];
            c[row * ldc + column] = sum;
        }
    }
    if (has("flaky") && count % 10 == 0)
        c[m / 2 * ldc] += 1;
    if (has("scribble"))
        *(unsigned char *)&a[1] = 0;
}

void cblas_dgemm(void) {
}
void cblas_sgemv(void) {
}
void cblas_dgemv(void) {
}
void openblas_set_num_threads(int count) {
}
int openblas_get_num_threads(void) {
    return 1;
}
int openblas_get_parallel(void) {
    return 0;
}
const char *openblas_get_config(void) {
    return "OpenBLAS stand-in";
}
const char *openblas_get_corename(void) {
    return "stand-in";
}
