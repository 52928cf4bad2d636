/* Search: the occurrences of a pattern in a text. Its parameters, checker and ladder. */
#include "bench/search/search.h"

#include "bench/fold.h"
#include "bench/mistakes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHECK_BLOCK = 1 << 20 };

static const char *hex_of(const Problem *problem) {
    return problem->settings[SETTING_HEX].text;
}

uint32_t search_length(const Problem *problem) {
    return (uint32_t)(hex_of(problem) ? strlen(hex_of(problem)) / 2
                                      : strlen(problem->settings[SETTING_PATTERN].text));
}

uint64_t search_positions(const Problem *problem) {
    return problem->elements - size_min(problem->elements, search_length(problem) - 1);
}

uint64_t search_whole_bytes(const Problem *problem) {
    return size_max(problem->elements, problem->settings[SETTING_WHOLE_BYTES].number);
}

static Sizes sizes(const Problem *problem, bool is_gpu) {
    bool needs_length =
        problem->settings[SETTING_FIRST].given || problem->settings[SETTING_DATA].number == DATA_CODE;
    return (Sizes){
        .size = is_gpu ? "2^30" : "2^26",
        .shmoo = is_gpu ? "2^12:2^31" : "2^12:2^28",
        .verify = needs_length ? "65541" : "0,1,3,8,15,16,17,33,65,1025,4097,16385,65541,1000003",
        .verify_quick = "0,3,17,1027",
        .verify_huge = "2^32+1025",
    };
}

static bool check_usage(const Problem *problem, Error *error) {
    const char *hex = hex_of(problem);
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "search's size is one number, not %s",
                         label_shape(problem->shape).text);
    if (problem->source && problem->settings[SETTING_DATA].given)
        return error_set(error, ERROR_USAGE, "--data chooses generated input; drop it or --input");
    if (problem->source && problem->settings[SETTING_FIRST].given)
        return error_set(error, ERROR_USAGE, "--first shapes generated input; drop it or --input");
    if (hex && (strlen(hex) % 2 || hex[strspn(hex, "0123456789abcdefABCDEF")]))
        return error_set(error, ERROR_USAGE,
                         "--hex takes two hexadecimal digits for each byte, like 00ff, not '%.40s'", hex);
    return !hex || !problem->settings[SETTING_PATTERN].given ||
           error_set(error, ERROR_USAGE, "--hex and --pattern both give the pattern; drop one");
}

static bool plan(Problem *problem, Error *error) {
    if (!check_usage(problem, error))
        return false;
    problem->elements = problem->inputs[0].bytes = problem->shape.extent[0];
    problem->inputs[1].bytes = pattern_port_bytes(search_length(problem));
    problem->inputs[1].is_control = true;
    problem->outputs[0].bytes = sizeof(Matches);
    double bytes = (double)problem->elements;
    problem->work = (Work){bytes, "GB/s", .memory = {CEILING_READ, bytes}};
    return true;
}

static void write_pattern(const Problem *problem, uint8_t *bytes) {
    const char *hex = hex_of(problem);
    for (size_t i = 0, length = search_length(problem); i < length; i++)
        bytes[i] = hex ? (uint8_t)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16)
                       : (uint8_t)problem->settings[SETTING_PATTERN].text[i];
}

static const Pattern *make_pattern(Problem *problem, Error *error) {
    Pattern *pattern = problem_new_input(problem, 1, error);
    if (!pattern)
        return NULL;
    memset(pattern, 0, problem->inputs[1].bytes);
    pattern->length = search_length(problem);
    write_pattern(problem, pattern->bytes);
    pattern_plan(pattern);
    return pattern;
}

/* The definition itself, sharing no code with the variants. `offsets` may be NULL. */
static Matches scan_block(const Problem *problem, uint64_t start, uint64_t **offsets) {
    const uint8_t *text = problem->inputs[0].data;
    const Pattern *pattern = problem->inputs[1].data;
    Matches found = NO_MATCHES;
    uint64_t end = size_min(start + CHECK_BLOCK, search_positions(problem));
    for (uint64_t at = start; at < end; at++) {
        uint32_t same = 0;
        while (same < pattern->length && text[at + same] == pattern->bytes[same])
            same++;
        if (same < pattern->length)
            continue;
        found.first = found.count++ ? found.first : at;
        if (offsets)
            *(*offsets)++ = at;
    }
    problem_forget(problem, text + start, CHECK_BLOCK);
    return found;
}

static bool fill(Problem *problem, Error *error) {
    const Pattern *pattern = make_pattern(problem, error);
    uint8_t *text = pattern && !problem->source ? problem_new_input(problem, 0, error) : NULL;
    Matches *reference = problem->reference = problem_allocate(problem, sizeof *reference, error);
    if (!pattern || !reference || !(text || problem->source))
        return false;
    if (problem->source) {
        problem->inputs[0].data = problem->source->arrays[0].data;
    } else {
        search_generate(problem, pattern, text);
    }
    uint64_t count = 0, first = UINT64_MAX, positions = search_positions(problem);
#pragma omp parallel for reduction(+ : count) reduction(min : first) schedule(static) if (positions > CHECK_BLOCK)
    for (uint64_t start = 0; start < positions; start += CHECK_BLOCK) {
        Matches found = scan_block(problem, start, NULL);
        count += found.count;
        first = size_min(first, found.first);
    }
    *reference = (Matches){count, first};
    return true;
}

static void check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    const Matches *got = outputs[0], *expected = problem->reference;
    snprintf(verdict->answer, sizeof verdict->answer, "matches=%" PRIu64 " first=%" PRId64, got->count,
             (int64_t)got->first);
    if (!expected || (got->count == expected->count && got->first == expected->first))
        return;
    error_set(&verdict->failure, ERROR_WRONG, "found %s, expected matches=%" PRIu64 " first=%" PRId64,
              verdict->answer, expected->count, (int64_t)expected->first);
    if (!mistakes_note_poison(&got->count, sizeof got->count, &verdict->failure))
        mistakes_note_count(&verdict->failure, "matches", got->count, expected->count);
}

/* The variants only count, so the offsets come from the checker's loop, which has agreed with them. */
static bool save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    Array offsets = {.type = TYPE_U64, .shape = {1, {((const Matches *)outputs[0])->count}}};
    if (!problem->reference)
        return error_set(
            error, ERROR_USAGE,
            "no rank holds all of the generated text, so the offsets cannot be listed; drop --output");
    if (array_allocate(&offsets, error)) {
        uint64_t *next = offsets.data;
        for (uint64_t start = 0; start < search_positions(problem); start += CHECK_BLOCK)
            scan_block(problem, start, &next);
        array_write(path, &offsets, error);
    }
    array_free(&offsets);
    return error_ok(error);
}

static bool divide(const Problem *whole, Division *division, Error *why) {
    (void)why;
    *division = (Division){whole->elements, .grain = 4096, .shared = {false, true}, .merged = {true}};
    return true;
}

/* A chunk has the matches that start in its range, so it reads on into the next. */
static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.shape.extent[0] =
        size_min(chunk->count + search_length(whole) - 1, whole->elements - chunk->first);
    chunk->input_offsets[0] = chunk->first;
    chunk->problem.settings[SETTING_WHOLE_BYTES].number = search_whole_bytes(whole);
}

static void merge(const Problem *whole, const ChunkResult results[], size_t count, void *const outputs[]) {
    (void)whole;
    Matches total = NO_MATCHES;
    for (size_t i = 0; i < count; i++) {
        Matches found = *(const Matches *)results[i].outputs[0];
        found.first += found.count ? results[i].first : 0;
        total = matches_join(total, found);
    }
    *(Matches *)outputs[0] = total;
}

static const Variant variants[] = {
    {"plain", "a loop over positions and pattern bytes; on OpenMP, a range per core", ON_HOST, 0, NULL,
     search_plain_run},
    {"tuned", "the pattern's rarest bytes sift 64 positions at once, over several memory streams", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, NULL, search_simd_run},
    {"positions", "a thread per position", ON_KERNELS, VARIANT_BLOCK, search_positions_prepare,
     search_fold_run},
    {"pairs", "a step back: a thread per position and pattern byte, which cannot stop at a mismatch",
     ON_KERNELS, VARIANT_BLOCK | VARIANT_STEP_BACK, search_pairs_prepare, search_fold_run},
    {"tuned", "16-byte loads, whose aligned words are compared with the pattern's rarest part", ON_KERNELS,
     VARIANT_TUNED | VARIANT_BLOCK, search_tuned_prepare, search_fold_run, .configs = &fold_configs},
    {"memmem", "the C library's memmem, restarted after each match", ON_HOST, VARIANT_LIBRARY,
     search_memmem_prepare, search_memmem_run},
    {0},
};

static const Parameter parameters[] = {
    [SETTING_PATTERN] = {"pattern", "the bytes to find, taken as they are; may be repeated", .least = 1,
                         .most = LONGEST_PATTERN, .fallback = "pipeline",
                         .verify = "pipeline,a,aaaa,na\xc3\xafve,abcabca,  if ,        return ,a pattern of "
                                   "more than thirty-two bytes",
                         .verify_quick = "pipeline,aa,  aba,aaaaaaaaaZa", PARAMETER_TEXT},
    [SETTING_HEX] = {"hex", "the same in hexadecimal digits, for a pattern with a zero byte", .least = 2,
                     .most = 2 * LONGEST_PATTERN, .kind = PARAMETER_TEXT},
    [SETTING_DATA] = {"data", "generated input: prose; little else but the pattern; or indented source code",
                      (const char *const[]){"text", "dense", "code", NULL}, .verify_quick = "dense"},
    [SETTING_FIRST] = {"first", "generated input: the offset of its first match", .most = SIZE_LIMIT,
                       .fallback = "0", .verify = "0,40003", .verify_quick = "0"},
    {0},
};

static void user_sizes(const Problem *problem, uint64_t sizes[ENTRY_SIZES]) {
    sizes[0] = problem->elements;
    sizes[1] = search_length(problem);
}

/* The pattern's bytes alone. */
static Span user_pattern(Job *job) {
    uint8_t bytes[LONGEST_PATTERN];
    write_pattern(job->problem, bytes);
    return job_constant(job, bytes, search_length(job->problem));
}

static const UserInterface user_interface = {
    (const UserEntry[]){
        {NULL, 2, 1, "const T *text, const T *pattern, uint64_t *matches", "size_t n, size_t length"}, {0}},
    .sizes = user_sizes,
    .second_input = user_pattern,
};

const Workload search_workload = {
    .name = "search",
    .summary = "the occurrences of a pattern in a text, overlapping ones included",
    .size_counts = "bytes",
    .types = (const Type[]){TYPE_BYTE, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 1,
    .sizes = sizes,
    .load = source_load_bytes,
    .plan = plan,
    .fill = fill,
    .check = check,
    .save = save,
    .splitting = &(const Splitting){divide, split, .merge = merge, .fills_chunks = true},
};
