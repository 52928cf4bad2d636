/* c[i] = a[i] + b[i].
 *
 * This runs on one core, and with OpenMP. Leave the input as it is.
 *
 *     gpubench verify vector --source=THIS_FILE
 *     gpubench run vector --source=THIS_FILE
 */
#include <gpubench.h>

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t n) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}
