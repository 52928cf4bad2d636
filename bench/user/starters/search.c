/* Finds every occurrence of a pattern in a text, overlapping ones too. matches[0] gets their number, and
 * matches[1] the offset of the first, or UINT64_MAX if there is none.
 *
 * This runs on one core, and with OpenMP. Leave the input as it is.
 *
 *     gpubench verify search --source=THIS_FILE
 *     gpubench run search --source=THIS_FILE
 */
#include <gpubench.h>

void solve(gpubench_context *context, const uint8_t *text, const uint8_t *pattern, uint64_t *matches,
           size_t n, size_t length) {
    uint64_t count = 0, first = UINT64_MAX;
    size_t starts = n < length ? 0 : n - length + 1;
#pragma omp parallel for reduction(+ : count) reduction(min : first)
    for (size_t at = 0; at < starts; at++) {
        size_t same = 0;
        while (same < length && text[at + same] == pattern[same])
            same++;
        count += same == length;
        if (same == length && at < first)
            first = at;
    }
    matches[0] = count;
    matches[1] = first;
}
