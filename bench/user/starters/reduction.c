/* Sums n floats into *sum. The total is a double, since a float would lose the small terms of a long sum.
 *
 * This runs on one core, and with OpenMP. Leave the input as it is.
 *
 *     gpubench verify reduction --source=THIS_FILE
 *     gpubench run reduction --source=THIS_FILE
 */
#include <gpubench.h>

void solve(gpubench_context *context, const float *in, float *sum, size_t n) {
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (size_t i = 0; i < n; i++)
        total += in[i];
    *sum = (float)total;
}
