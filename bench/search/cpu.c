/* The search on the serial and OpenMP backends.
 *
 *     plain    a position at a time
 *     tuned    a cache line of positions at a time (simd.c)
 *     memmem   the C library's */
#include "bench/search/search.h"

#include "backends/threads.h"
#include "base/library.h"

#include <string.h>

Matches search_bytewise(const uint8_t *text, const Pattern *pattern, uint64_t begin, uint64_t end) {
    Matches found = NO_MATCHES;
    for (uint64_t at = begin; at < end; at++) {
        bool is_match = true;
        for (uint32_t i = 0; i < pattern->length && is_match; i++)
            is_match = text[at + i] == pattern->bytes[i];
        if (is_match)
            found = matches_join(found, (Matches){1, at});
    }
    return found;
}

static Matches search_by_memmem(const uint8_t *text, const Pattern *pattern, uint64_t begin, uint64_t end) {
    Matches found = NO_MATCHES;
    while (begin < end) {
        const uint8_t *match =
            memmem(text + begin, end - begin + pattern->length - 1, pattern->bytes, pattern->length);
        if (!match)
            break;
        found = matches_join(found, (Matches){1, (uint64_t)(match - text)});
        begin = (uint64_t)(match - text) + 1;
    }
    return found;
}

typedef struct Shares {
    RangeSearcher *search;
    const Job *job;
    Matches *parts;
} Shares;

static void search_share(void *context, Range range, int part) {
    const Shares *shares = context;
    const Span *inputs = shares->job->inputs;
    shares->parts[part] =
        shares->search(span_native(inputs[0]), span_native(inputs[1]), range.begin, range.end);
}

static void search_all(const Job *job, RangeSearcher *search, int threads) {
    Matches parts[THREADS_LIMIT], total = NO_MATCHES;
    threads_share(threads, search_positions(job->problem), 4096, search_share, &(Shares){search, job, parts});
    for (int part = 0; part < threads; part++)
        total = matches_join(total, parts[part]);
    *(Matches *)span_native(job->outputs[0]) = total;
}

void search_plain_run(Job *job) {
    search_all(job, search_bytewise, job->threads);
}

void search_simd_run(Job *job) {
    search_all(job, SIMD_SELECT(search_range, job->isa), job_threads_for(job, job->problem->elements));
}

void search_memmem_prepare(Job *job) {
    library_name_libc(job->notes.library, sizeof job->notes.library);
}

void search_memmem_run(Job *job) {
    search_all(job, search_by_memmem, job_threads_for(job, job->problem->elements));
}
