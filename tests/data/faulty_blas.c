/* Stands in for OpenBLAS, with the fault that $FAULT names. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int has(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

void cblas_sgemm(int order, int trans_a, int trans_b, int m, int n, int k, float alpha, float *a, int lda,
                 const float *b, int ldb, float beta, float *c, int ldc) {
    static int count;
    count++;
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
