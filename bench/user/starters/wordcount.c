/* Counts the newlines of a text into counts[0], and its words into counts[1]. A word starts at a byte
 * that is not white space and that follows white space or the start of the text.
 *
 * This runs on one core, and with OpenMP. Leave the input as it is.
 *
 *     gpubench verify wordcount --source=THIS_FILE
 *     gpubench run wordcount --source=THIS_FILE
 */
#include <gpubench.h>

static int is_space(uint8_t byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

void solve(gpubench_context *context, const uint8_t *text, uint64_t *counts, size_t n) {
    uint64_t lines = 0, words = 0;
#pragma omp parallel for reduction(+ : lines, words)
    for (size_t at = 0; at < n; at++) {
        lines += text[at] == '\n';
        words += !is_space(text[at]) && (at == 0 || is_space(text[at - 1]));
    }
    counts[0] = lines;
    counts[1] = words;
}
