/* What the search's files share. Input 0 is the text, and input 1 a Pattern. */
#pragma once

#include "bench/simd.h"
#include "bench/workload.h"

/* The last is no option: it tells a chunk the length of the whole text. */
enum { SETTING_PATTERN, SETTING_HEX, SETTING_DATA, SETTING_FIRST, SETTING_WHOLE_BYTES };
enum { DATA_TEXT, DATA_DENSE, DATA_CODE };
enum { LONGEST_PATTERN = 4096, SIEVE_BYTES = 3 };
/* The GPU compares words of the text with this many of the pattern's bytes, or with four if it has fewer. */
enum { WINDOW_BYTES = 7 };

/* The pattern, and what the tuned searches plan from it alone. Its bytes are padded with zeros, and its
 * borders follow them. common.cl.h has the same. */
typedef struct Pattern {
    uint32_t length;
    uint16_t window;             /* where the window that is likely the rarest starts */
    uint16_t sieve[SIEVE_BYTES]; /* where its rarest distinct bytes are */
    uint8_t bytes[];
} Pattern;

static inline uint32_t pattern_padded_length(uint32_t length) {
    return (length + 3) / 4 * 4 + 8;
}

/* Entry k is the length of the longest proper prefix of the first k bytes that also ends them, as in Knuth,
 * Morris and Pratt's search. */
static inline const uint16_t *pattern_borders(const Pattern *pattern) {
    return (const uint16_t *)(pattern->bytes + pattern_padded_length(pattern->length));
}

/* pattern.c */
uint64_t pattern_port_bytes(uint32_t length);
/* Completes a zeroed port that has its length and its bytes. */
void pattern_plan(Pattern *pattern);

/* text.c: the problem's part of the generated text. */
void search_generate(const Problem *problem, const Pattern *pattern, uint8_t *text);
/* code.c: bytes [origin, origin + size) of an endless Python program. */
void search_generate_code(uint8_t *text, uint64_t origin, uint64_t size, uint64_t seed);

/* The output. */
typedef struct Matches {
    uint64_t count;
    uint64_t first; /* UINT64_MAX for none */
} Matches;

#define NO_MATCHES ((Matches){0, UINT64_MAX})

static inline Matches matches_join(Matches a, Matches b) {
    return (Matches){a.count + b.count, size_min(a.first, b.first)};
}

/* The offsets at which a match could start. */
uint64_t search_positions(const Problem *problem);
uint32_t search_length(const Problem *problem);
/* Of the text that the problem is a chunk of. */
uint64_t search_whole_bytes(const Problem *problem);

/* Finds the matches that start in [begin, end), which are such offsets. */
typedef Matches RangeSearcher(const uint8_t *text, const Pattern *pattern, uint64_t begin, uint64_t end);
RangeSearcher search_bytewise;
SIMD_DECLARE(RangeSearcher, search_range);

void search_plain_run(Job *job), search_simd_run(Job *job);
void search_memmem_prepare(Job *job), search_memmem_run(Job *job);
void search_positions_prepare(Job *job), search_pairs_prepare(Job *job), search_tuned_prepare(Job *job);
void search_fold_run(Job *job);
