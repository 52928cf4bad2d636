/* WordCount: lines, words and bytes. Its input, checker and ladder. */
#include "bench/wordcount/wordcount.h"

#include "bench/fold.h"
#include "bench/mistakes.h"
#include "bench/prose.h"

#include <inttypes.h>

/* The last is no option: it tells a chunk the length of the whole text. */
enum { SETTING_DATA, SETTING_WHOLE_BYTES };
enum { CHECK_BLOCK = 1 << 20 };

static Sizes sizes(const Problem *problem, bool is_gpu) {
    (void)problem;
    return (Sizes){
        .size = is_gpu ? "2^30" : "2^26",
        .shmoo = is_gpu ? "2^12:2^31" : "2^12:2^28",
        .verify = "0,1,2,15,16,17,31,33,63,65,255,257,1023,1025,4095,4097,16383,16385,65537,1000003",
        .verify_quick = "0,1,17,257,16385,40003",
        .verify_huge = "2^31+33,2^32+1025",
    };
}

static bool plan(Problem *problem, Error *error) {
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "wordcount's size is one number, not %s",
                         label_shape(problem->shape).text);
    if (problem->source && problem->settings[SETTING_DATA].given)
        return error_set(error, ERROR_USAGE, "--data chooses generated input; drop it or --input");
    problem->elements = problem->inputs[0].bytes = problem->shape.extent[0];
    problem->outputs[0].bytes = sizeof(Counts);
    double bytes = (double)problem->elements;
    problem->work = (Work){bytes, "GB/s", .memory = {CEILING_READ, bytes}};
    return true;
}

/* The definition itself, by a table and a state, sharing no code with the variants. */
static Counts count_reference(const Problem *problem) {
    const uint8_t *text = problem->inputs[0].data;
    uint64_t size = problem->elements;
    static const bool separates[256] = {
        [' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\v'] = 1, ['\f'] = 1, ['\r'] = 1};
    uint64_t lines = 0, words = 0;
#pragma omp parallel for reduction(+ : lines, words) schedule(static) if (size > CHECK_BLOCK)
    for (uint64_t start = 0; start < size; start += CHECK_BLOCK) {
        bool in_word = start > 0 && !separates[text[start - 1]];
        for (uint64_t i = start; i < size_min(start + CHECK_BLOCK, size); i++) {
            lines += text[i] == '\n';
            words += !in_word & !separates[text[i]];
            in_word = !separates[text[i]];
        }
        problem_forget(problem, text + start, CHECK_BLOCK);
    }
    return (Counts){lines, words};
}

static uint64_t whole_bytes(const Problem *problem) {
    return size_max(problem->elements, problem->settings[SETTING_WHOLE_BYTES].number);
}

/* The first and last lines are words of one letter, so that a count which misses either end is wrong. */
static void generate(const Problem *problem, uint8_t *text) {
    prose_generate(text, problem->origin, problem->elements, problem->seed,
                   problem->settings[SETTING_DATA].number);
    uint64_t last = whole_bytes(problem) - 1;
    const struct {
        uint64_t offset;
        uint8_t byte;
    } ends[] = {{1, '\n'}, {0, 'a'}, {last - 1, '\n'}, {last, 'z'}};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i].offset - problem->origin < problem->elements)
            text[ends[i].offset - problem->origin] = ends[i].byte;
}

static bool fill(Problem *problem, Error *error) {
    if (problem->source) {
        problem->inputs[0].data = problem->source->arrays[0].data;
    } else {
        uint8_t *text = problem_new_input(problem, 0, error);
        if (!text)
            return false;
        generate(problem, text);
    }
    Counts *reference = problem->reference = problem_allocate(problem, sizeof *reference, error);
    if (reference)
        *reference = count_reference(problem);
    return reference != NULL;
}

static void check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    const Counts *got = outputs[0], *expected = problem->reference;
    snprintf(verdict->answer, sizeof verdict->answer, "lines=%" PRIu64 " words=%" PRIu64 " bytes=%" PRIu64,
             got->lines, got->words, problem->elements);
    if (!expected || (got->lines == expected->lines && got->words == expected->words))
        return;
    error_set(&verdict->failure, ERROR_WRONG,
              "counted %" PRIu64 " lines and %" PRIu64 " words, expected %" PRIu64 " and %" PRIu64,
              got->lines, got->words, expected->lines, expected->words);
    if (mistakes_note_poison(&got->lines, sizeof got->lines, &verdict->failure) ||
        mistakes_note_poison(&got->words, sizeof got->words, &verdict->failure))
        return;
    mistakes_note_count(&verdict->failure, "lines", got->lines, expected->lines);
    mistakes_note_count(&verdict->failure, "words", got->words, expected->words);
}

static bool save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    const Counts *counts = outputs[0];
    uint64_t values[] = {counts->lines, counts->words, problem->elements};
    return array_write(path, &(Array){.type = TYPE_U64, .shape = {1, {3}}, .data = values}, error);
}

static bool divide(const Problem *whole, Division *division, Error *why) {
    (void)why;
    *division = (Division){whole->elements, .grain = 4096, .merged = {true}};
    return true;
}

static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.settings[SETTING_WHOLE_BYTES].number = whole_bytes(whole);
    chunk->problem.shape.extent[0] = chunk->count;
    chunk->input_offsets[0] = chunk->first;
}

enum { STARTS_IN_WORD = 1, ENDS_IN_WORD = 2 };

static uint64_t note_ends(const Problem *chunk, const void *const inputs[]) {
    const uint8_t *text = inputs[0];
    return (wordcount_is_space(text[0]) ? 0 : STARTS_IN_WORD) |
           (wordcount_is_space(text[chunk->elements - 1]) ? 0 : ENDS_IN_WORD);
}

/* A word across a boundary was counted on both sides. */
static void merge(const Problem *whole, const ChunkResult results[], size_t count, void *const outputs[]) {
    (void)whole;
    Counts total = {0};
    for (size_t i = 0; i < count; i++) {
        const Counts *counts = results[i].outputs[0];
        total.lines += counts->lines;
        total.words += counts->words;
        total.words -= i && (results[i - 1].note & ENDS_IN_WORD) && (results[i].note & STARTS_IN_WORD);
    }
    *(Counts *)outputs[0] = total;
}

static const Variant variants[] = {
    {"plain", "a byte at a time, in a range per thread", ON_HOST, 0, NULL, wordcount_plain_run},
    {"tuned", "64 bytes to two bit masks, over several memory streams", ON_HOST, VARIANT_TUNED | VARIANT_ISA,
     NULL, wordcount_simd_run},
    {"plain", "each thread loads one byte at a time, and the one before it", ON_KERNELS, VARIANT_BLOCK,
     wordcount_bytes_prepare, wordcount_fold_run},
    {"tuned", "16-byte loads, and four bytes classified in each 32-bit operation", ON_KERNELS,
     VARIANT_TUNED | VARIANT_BLOCK, wordcount_tuned_prepare, wordcount_fold_run, .configs = &fold_configs},
    {0},
};

static const UserInterface user_interface = {
    (const UserEntry[]){{NULL, 1, 1, "const T *text, uint64_t *counts", "size_t n"}, {0}},
};

const Workload wordcount_workload = {
    .name = "wordcount",
    .summary = "lines, words and bytes of a text, as wc counts them",
    .size_counts = "bytes",
    .types = (const Type[]){TYPE_BYTE, TYPE_NONE},
    .parameters = (const Parameter[]){{"data", "generated input: words and lines, or every byte value alike",
                                       (const char *const[]){"text", "binary", NULL}},
                                      {0}},
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 1,
    .sizes = sizes,
    .load = source_load_bytes,
    .plan = plan,
    .fill = fill,
    .check = check,
    .save = save,
    .splitting = &(const Splitting){divide, split, note_ends, merge, .fills_chunks = true},
};
