/* One thread's range of the search, a cache line of positions at a time.
 *
 * A sieve of a few of the pattern's bytes leaves candidates, and Knuth, Morris and Pratt's method confirms
 * those, so the time is linear whatever the pattern. The sieve starts with three bytes: two leave a candidate
 * in every few lines of ordinary text, and a mispredicted branch with it. Where too many still pass, as in
 * DNA, it takes in the byte at which they fail. */
#include "bench/search/search.h"

#include <string.h>

#if SIMD_INTRINSICS
#include <immintrin.h>
#endif

SIMD_VECTOR(Lanes, uint8_t, SIMD_BYTES);

/* The sieve is reviewed after each round of steps, in which every stream advances a line. Now and then it
 * starts afresh, so that one bad stretch of the text does not slow the rest. */
enum { WIDEST = 8, ROUND_STEPS = 64, ROUND_LINES = ROUND_STEPS * SIMD_STREAMS, ROUNDS_OF_A_SIEVE = 128 };

typedef struct Sieve {
    uint32_t offsets[WIDEST];
    uint32_t added; /* past WIDEST, a new byte takes the place of the oldest */
} Sieve;

/* Where a stream's confirming stands: the pattern's first `known` bytes are at `at`. */
typedef struct Progress {
    uint64_t at;
    uint32_t known;
} Progress;

typedef struct Searcher {
    const uint8_t *text;
    const Pattern *pattern;
    uint64_t end;          /* of the positions */
    uint64_t period, comb; /* the pattern's shortest period, and a bit at each multiple of it */
    Matches found;
    Progress streams[SIMD_STREAMS];
    uint32_t busy_lines, misses; /* in this round: lines that had candidates, and false candidates */
    uint32_t culprit;            /* the offset at which the last of those failed */
} Searcher;

/* A bit for each lane that is 0. */
SIMD_INLINE uint64_t zero_lanes(Lanes lanes) {
#if !SIMD_INTRINSICS
    uint64_t halves[2], bits = 0;
    Lanes flags = (Lanes)(lanes == 0);
    memcpy(halves, &flags, sizeof halves);
    for (int lane = 0; (halves[0] | halves[1]) && lane < SIMD_BYTES; lane++)
        bits |= (uint64_t)(flags[lane] & 1) << lane;
    return bits;
#elif SIMD_BYTES == 64
    return _mm512_testn_epi8_mask((__m512i)lanes, (__m512i)lanes);
#elif SIMD_BYTES == 32
    return (uint32_t)_mm256_movemask_epi8((__m256i)(lanes == 0));
#else
    return (uint16_t)_mm_movemask_epi8((__m128i)(lanes == 0));
#endif
}

SIMD_INLINE uint64_t sift_line(const uint8_t *line, const uint32_t offsets[], const Lanes bytes[],
                               uint32_t width) {
    enum { VECTORS = SIMD_LINE / SIMD_BYTES };
    Lanes differences[VECTORS] = {0};
#pragma GCC unroll 8
    for (uint32_t i = 0; i < width; i++)
#pragma GCC unroll 4
        for (int v = 0; v < VECTORS; v++)
            differences[v] |= ((const Lanes *)(line + offsets[i]))[v] ^ bytes[i];
    uint64_t candidates = 0;
#pragma GCC unroll 4
    for (int v = 0; v < VECTORS; v++)
        candidates |= zero_lanes(differences[v]) << v * SIMD_BYTES;
    return candidates;
}

/* A slot that is not in use repeats the first, and so does no harm. */
static Sieve first_sieve(const Pattern *pattern) {
    Sieve sieve = {.added = SIEVE_BYTES};
    for (int i = 0; i < WIDEST; i++)
        sieve.offsets[i] = pattern->sieve[i < SIEVE_BYTES ? i : 0];
    return sieve;
}

static void review(Searcher *searcher, Sieve *sieve) {
    uint32_t length = searcher->pattern->length;
    if (searcher->misses > ROUND_LINES / 16) {
        sieve->offsets[sieve->added++ % WIDEST] = searcher->culprit;
    } else if (searcher->busy_lines > ROUND_LINES / 4 && length <= WIDEST) {
        /* A sieve of all the bytes leaves nothing to confirm. */
        for (sieve->added = 0; sieve->added < length; sieve->added++)
            sieve->offsets[sieve->added] = sieve->added;
    }
    searcher->busy_lines = searcher->misses = 0;
}

/* How many of the pattern's bytes are at `text`, given that `known` are. The host is little-endian. */
SIMD_INLINE uint32_t count_equal(const uint8_t *text, const Pattern *pattern, uint32_t known) {
    uint32_t length = pattern->length;
    while (known < length && length >= 8) {
        uint32_t start = known + 8 <= length ? known : length - 8;
        uint64_t ours, theirs;
        memcpy(&ours, pattern->bytes + start, 8);
        memcpy(&theirs, text + start, 8);
        if (ours != theirs)
            return start + (uint32_t)__builtin_ctzll(ours ^ theirs) / 8;
        known = start + 8;
    }
    while (known < length && text[known] == pattern->bytes[known])
        known++;
    return known;
}

/* Whether a match goes on repeating itself for a line more, as zeros do in a blank disk. The matches in that
 * line are then exactly those a period apart. */
SIMD_INLINE bool period_goes_on(const Searcher *searcher, uint64_t at) {
    const uint8_t *after = searcher->text + at + searcher->pattern->length;
    return searcher->period < searcher->pattern->length && at + SIMD_LINE < searcher->end &&
           *after == *(after - searcher->period) && memcmp(after, after - searcher->period, SIMD_LINE) == 0;
}

/* A stream's candidates come in rising order. */
static uint64_t confirm(Searcher *searcher, Progress *stream, uint64_t line, uint64_t candidates,
                        bool is_whole_line) {
    const Pattern *pattern = searcher->pattern;
    const uint16_t *borders = pattern_borders(pattern);
    Progress now = *stream;
    uint64_t matches = 0;
    for (; candidates; candidates &= candidates - 1) {
        uint64_t at = line + (uint64_t)__builtin_ctzll(candidates);
        if (at >= now.at + now.known)
            now = (Progress){at};
        while (now.at < at)
            now = (Progress){now.at + now.known - borders[now.known], borders[now.known]};
        if (now.at > at)
            continue;
        now.known = count_equal(searcher->text + at, pattern, now.known);
        if (now.known < pattern->length) {
            searcher->misses++;
            searcher->culprit = now.known;
        } else if (is_whole_line && period_goes_on(searcher, at)) {
            matches |= searcher->comb << (at - line);
            now.at = line + (uint64_t)size_log2(matches);
            break;
        } else {
            matches |= candidates & -candidates;
        }
    }
    *stream = now;
    searcher->busy_lines++;
    return matches;
}

SIMD_INLINE void add_matches(Searcher *searcher, uint64_t line, uint64_t matches) {
    if (matches)
        searcher->found = matches_join(searcher->found, (Matches){(uint64_t)__builtin_popcountll(matches),
                                                                  line + (uint64_t)__builtin_ctzll(matches)});
}

/* Lines [first, end) of the first stream, and those of the others, which are `spacing` apart. */
SIMD_INLINE void search_lines(Searcher *searcher, Sieve sieve, uint32_t width, uint64_t first, uint64_t end,
                              uint64_t spacing, int streams) {
    const uint8_t *text = searcher->text;
    bool is_exact = size_min(sieve.added, width) >= searcher->pattern->length;
    Lanes bytes[WIDEST];
    for (uint32_t i = 0; i < width; i++)
        bytes[i] = (Lanes){0} + searcher->pattern->bytes[sieve.offsets[i]];
    for (uint64_t offset = first; offset < end; offset += SIMD_LINE) {
        for (int s = 0; s < streams; s++) {
            uint64_t line = offset + (uint64_t)s * spacing;
            simd_prefetch(text + line);
            uint64_t candidates = sift_line(text + line, sieve.offsets, bytes, width);
            if (__builtin_expect(candidates != 0, false))
                add_matches(searcher, line,
                            is_exact ? candidates
                                     : confirm(searcher, &searcher->streams[s], line, candidates, true));
        }
    }
}

static void search_round(Searcher *searcher, Sieve sieve, uint64_t first, uint64_t end, uint64_t spacing) {
    if (sieve.added <= SIEVE_BYTES)
        search_lines(searcher, sieve, SIEVE_BYTES, first, end, spacing, SIMD_STREAMS);
    else if (sieve.added <= 5)
        search_lines(searcher, sieve, 5, first, end, spacing, SIMD_STREAMS);
    else
        search_lines(searcher, sieve, WIDEST, first, end, spacing, SIMD_STREAMS);
}

/* Positions before or after the streams, as more of the first. The last are sifted as a line that ends with
 * them, if there is room for one. */
static void search_edge(Searcher *searcher, uint64_t first, uint64_t end) {
    Sieve sieve = first_sieve(searcher->pattern);
    uint64_t left = (end - first) % SIMD_LINE, candidates = UINT64_MAX;
    search_lines(searcher, sieve, SIEVE_BYTES, first, end - left, 0, 1);
    Lanes bytes[SIEVE_BYTES];
    for (int i = 0; i < SIEVE_BYTES; i++)
        bytes[i] = (Lanes){0} + searcher->pattern->bytes[sieve.offsets[i]];
    if (end >= SIMD_LINE)
        candidates = sift_line(searcher->text + end - SIMD_LINE, sieve.offsets, bytes, SIEVE_BYTES);
    if (left)
        add_matches(
            searcher, end - left,
            confirm(searcher, searcher->streams, end - left, candidates >> (SIMD_LINE - left), false));
}

Matches SIMD(search_range)(const uint8_t *text, const Pattern *pattern, uint64_t begin, uint64_t end) {
    Searcher searcher = {text, pattern, end, pattern->length - pattern_borders(pattern)[pattern->length],
                         .found = NO_MATCHES};
    for (uint64_t bit = 0; bit < SIMD_LINE; bit += searcher.period)
        searcher.comb |= UINT64_C(1) << bit;
    Sieve sieve = first_sieve(pattern);
    /* From here on, one of the sieve's loads never crosses a cache line. */
    uint64_t aligned = begin + -((uintptr_t)text + begin + sieve.offsets[0]) % SIMD_LINE;
    if (end - begin > ROUND_LINES * SIMD_LINE) {
        search_edge(&searcher, begin, aligned);
        begin = aligned;
    }
    uint64_t spacing = simd_stream_length(end - begin, 1), step = ROUND_STEPS * SIMD_LINE;
    for (uint64_t round = 0; round * step < spacing; round++) {
        sieve = round % ROUNDS_OF_A_SIEVE ? sieve : first_sieve(pattern);
        search_round(&searcher, sieve, begin + round * step, begin + size_min((round + 1) * step, spacing),
                     spacing);
        review(&searcher, &sieve);
    }
    searcher.streams[0] = searcher.streams[SIMD_STREAMS - 1];
    search_edge(&searcher, begin + SIMD_STREAMS * spacing, end);
    return searcher.found;
}
