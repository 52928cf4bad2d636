/* The search's generated input, with the pattern planted in it. */
#include "bench/search/search.h"

#include "base/random.h"
#include "bench/prose.h"

#include <string.h>

enum { PLANTING_SPAN = 1 << 16, MOST_OPENING_COPIES = 5 };

/* Writes the pattern at `start` of the whole text, as far as that lies in this chunk. */
static void plant(const Problem *problem, const Pattern *pattern, uint64_t start, uint8_t *text) {
    uint64_t origin = problem->origin, end = size_min(start + pattern->length, origin + problem->elements);
    for (uint64_t i = size_max(start, origin); i < end; i++)
        text[i - origin] = pattern->bytes[i - start];
}

/* Once in each span after the first. */
static void plant_in_spans(const Problem *problem, const Pattern *pattern, uint8_t *text) {
    uint64_t end = problem->origin + problem->elements, room = PLANTING_SPAN - pattern->length;
    for (uint64_t span = size_max(problem->origin / PLANTING_SPAN, 1); span * PLANTING_SPAN < end; span++)
        plant(problem, pattern, span * PLANTING_SPAN + random_bits(~problem->seed, span) % room, text);
}

/* The pattern again and again, with a wrong byte in about every third copy and a slip in every 251 bytes. */
static void repeat(const Problem *problem, const Pattern *pattern, uint8_t *text) {
#pragma omp parallel for schedule(static) if (problem->elements > 1 << 16)
    for (uint64_t i = 0; i < problem->elements; i++) {
        uint64_t at = problem->origin + i, bits = random_bits(problem->seed, at);
        uint8_t flip = (uint32_t)bits % (3 * pattern->length + 1) == 0 ? (uint8_t)(1 << (bits >> 61)) : 0;
        text[i] = pattern->bytes[(at + at / (251 * (pattern->length / 32 + 1))) % pattern->length] ^ flip;
    }
}

/* The pattern is at both ends, so that a search which misses either is wrong. The seed decides how many
 * copies open the text, so that seeds differ in their answers. A text too short for both ends keeps the last.
 */
void search_generate(const Problem *problem, const Pattern *pattern, uint8_t *text) {
    uint64_t data = problem->settings[SETTING_DATA].number;
    if (data == DATA_DENSE)
        repeat(problem, pattern, text);
    else if (data == DATA_CODE)
        search_generate_code(text, problem->origin, problem->elements, problem->seed);
    else
        prose_generate(text, problem->origin, problem->elements, problem->seed, false);
    if (data != DATA_DENSE)
        plant_in_spans(problem, pattern, text);
    uint64_t first = problem->settings[SETTING_FIRST].number, origin = problem->origin;
    if (first > origin)
        memset(text, pattern->bytes[0] ^ 1, size_min(first - origin, problem->elements));
    for (uint64_t copy = 0; copy <= problem->seed % MOST_OPENING_COPIES; copy++)
        plant(problem, pattern, first + copy * pattern->length, text);
    if (search_whole_bytes(problem) >= first + pattern->length)
        plant(problem, pattern, search_whole_bytes(problem) - pattern->length, text);
}
