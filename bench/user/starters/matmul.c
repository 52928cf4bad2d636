/* C = A x B, where A is m x k and B is k x n. All three are row-major.
 *
 * This runs on one core, and with OpenMP. Leave the input as it is.
 *
 *     gpubench verify matmul --source=THIS_FILE
 *     gpubench run matmul --source=THIS_FILE
 */
#include <gpubench.h>

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t m, size_t n,
           size_t k) {
#pragma omp parallel for
    for (size_t row = 0; row < m; row++) {
        for (size_t column = 0; column < n; column++) {
            float sum = 0;
            for (size_t l = 0; l < k; l++)
                sum += a[row * k + l] * b[l * n + column];
            c[row * n + column] = sum;
        }
    }
}
