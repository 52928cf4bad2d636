/* What the tuned searches plan from the pattern alone: which of its bytes to look for first, and its borders.
 */
#include "bench/search/search.h"

#include <math.h>
#include <string.h>

/* Roughly the largest share that the byte has of English, source code or a disk image. Only the order of the
 * results matters. */
static double share_of(uint8_t byte) {
    static const char commonest_first[] = "etaoinsrhl\ndcufmp_\tgwyb.,0()=\"'-1vk";
    const char *place = byte ? strchr(commonest_first, byte) : NULL;
    if (byte == ' ' || byte == 0)
        return 0.3;
    if (byte == 0xff)
        return 0.1;
    return place ? 0.6 / (double)(place - commonest_first + 6) : 0.005;
}

/* A byte that the sieve has already counts as common, since bytes come in runs. */
static void choose_sieve(Pattern *pattern) {
    for (int slot = 0; slot < SIEVE_BYTES; slot++) {
        double least = INFINITY;
        for (uint32_t offset = 0; offset < pattern->length; offset++) {
            double cost = share_of(pattern->bytes[offset]);
            for (int other = 0; other < slot; other++) {
                double distance = fabs((double)offset - pattern->sieve[other]);
                if (pattern->bytes[pattern->sieve[other]] == pattern->bytes[offset])
                    cost += distance ? 1 + 1 / distance : 100;
            }
            if (cost < least) {
                least = cost;
                pattern->sieve[slot] = (uint16_t)offset;
            }
        }
    }
}

/* The chance that four bytes of a text are these. */
static double chance_of_word(const uint8_t *word) {
    double chance = share_of(word[0]);
    for (int i = 1; i < 4; i++)
        chance *= word[i] == word[i - 1] ? 0.8 : share_of(word[i]);
    return chance;
}

static void choose_window(Pattern *pattern) {
    uint32_t size = pattern->length >= WINDOW_BYTES ? WINDOW_BYTES : 4;
    double least = INFINITY;
    for (uint32_t start = 0; start + size <= pattern->length; start++) {
        double chance = 0;
        for (uint32_t word = start; word + 4 <= start + size; word++)
            chance += chance_of_word(pattern->bytes + word);
        if (chance < least) {
            least = chance;
            pattern->window = (uint16_t)start;
        }
    }
}

static void find_borders(Pattern *pattern) {
    uint16_t *borders = (uint16_t *)pattern_borders(pattern), border = 0;
    for (uint32_t end = 1; end < pattern->length; end++) {
        while (border && pattern->bytes[end] != pattern->bytes[border])
            border = borders[border];
        border += pattern->bytes[end] == pattern->bytes[border];
        borders[end + 1] = border;
    }
}

uint64_t pattern_port_bytes(uint32_t length) {
    return size_round_up(sizeof(Pattern) + pattern_padded_length(length) + (length + 1) * sizeof(uint16_t),
                         4);
}

void pattern_plan(Pattern *pattern) {
    choose_sieve(pattern);
    choose_window(pattern);
    find_borders(pattern);
}
