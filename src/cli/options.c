#include "src/cli/options.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "bench/user/user.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    FOR_CASES = FOR_RUN | FOR_VERIFY,
    FOR_GATE = FOR_COMPARE | FOR_AB,
    LIST_LIMIT = 1024,
    MOST_SECONDS = 86400
};

const Option options[] = {
    {"backend", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE | FOR_PEAK, "LIST",
     "cpu, openmp, cuda, opencl; by default all that are present"},
    {"device", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE | FOR_PEAK, "LIST",
     "index within the backend, as 'devices' prints it, or all; by default 0"},
    {"variant", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST", "names from 'list'; by default all"},
    {"source", OPTION_REPEATED, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "FILE",
     "your own .c, .cu, .cl or .so file, as one more rung named after it; may be repeated"},
    {"name", OPTION_VALUE, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "NAME",
     "what to call that rung, or a workload in a file, in place of its file's name"},
    {"define", OPTION_REPEATED, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "NAME=LIST",
     "builds your file once for each value; may be repeated"},
    {"kernel", OPTION_LIST, FOR_CASES | FOR_EXPLAIN, "LIST",
     "the classic numbers: --kernel=3 is --variant=k3"},
    {"size", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST",
     "1000003, 2^20, 64M (K, M and G are powers of 1024), 640x480"},
    {"shmoo", OPTION_OPTIONAL, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "MIN:MAX[:FACTOR]",
     "sweep the size, doubling by default"},
    {"type", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST", "element types, as 'list' gives them"},
    {"threads", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST",
     "OpenMP threads; by default all cores"},
    {"block", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST",
     "GPU threads per block, a power of two; by default the variant's choice"},
    {"isa", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST",
     "highest instruction set: portable, sse2, avx2, avx512; sm75, sm80, sm90"},
    {"config", OPTION_LIST, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "LIST",
     "a tuned variant's configurations, as 'list' names them, or all; by default auto, its own choice"},
    {"tuning", OPTION_VALUE, FOR_CASES | FOR_EXPLAIN, "FILE",
     "make that choice by a table from 'tune', not the built-in one"},
    {"output", OPTION_VALUE, FOR_TUNE, "FILE", "the table to write, or to add to"},
    {"budget", OPTION_VALUE, FOR_TUNE, "SECONDS", "for everything, compiling included; by default 120"},
    {"max-time", OPTION_VALUE, FOR_TUNE, "SECONDS",
     "for your own code: skip a slower run; by default it follows the budget"},
    {"pipeline", OPTION_CHOICES, FOR_CASES, "off,on",
     "time from host memory to host memory, without and with overlap; bare, both"},
    {"no-pipeline", OPTION_FLAG, FOR_CASES, NULL, "--pipeline=off"},
    {"chunk", OPTION_LIST, FOR_CASES, "LIST",
     "bytes of input for each task; by default all when off, else chosen"},
    {"streams", OPTION_LIST, FOR_CASES, "LIST",
     "chunks in flight, each with its own queue and buffers; by default 4"},
    {"host-memory", OPTION_LIST, FOR_CASES, "LIST", "pinned or pageable; by default pinned"},
    {"order", OPTION_LIST, FOR_CASES, "LIST",
     "depth issues a chunk's three steps together, and breadth each step for all streams"},
    {"split", OPTION_LIST, FOR_CASES, "LIST", "one problem over several devices, like cuda:0+cuda:1+openmp"},
    {"drive", OPTION_LIST, FOR_CASES, "LIST",
     "threads (one for each device) or single (one for all); by default threads"},
    {"shares", OPTION_LIST, FOR_CASES, "LIST", "measured or equal; by default they follow measured speed"},
    {"input", OPTION_REPEATED, FOR_CASES | FOR_EXPLAIN, "FILE",
     "your data (- is stdin), which fixes the size; by default seeded random data"},
    {"column", OPTION_VALUE, FOR_CASES | FOR_EXPLAIN, "NAME|NUMBER", "one column of a text --input"},
    {"seed", OPTION_VALUE, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "N", "for generated data; by default 1"},
    {"max-memory", OPTION_VALUE, FOR_CASES | FOR_EXPLAIN | FOR_TUNE | FOR_PEAK | FOR_CHECK, "BYTES",
     "the most that buffers may take on a device; by default most of what is free"},
    {"output", OPTION_VALUE, FOR_RUN, "FILE", "write the computed answer"},
    {"csv", OPTION_VALUE, FOR_RUN | FOR_EXPLAIN | FOR_CHECK | FOR_PEAK, "FILE",
     "also write the rows; - is stdout, alone; %h is the host name"},
    {"label", OPTION_VALUE, FOR_RUN | FOR_EXPLAIN, "TEXT",
     "a name for this run in its rows, such as a commit"},
    {"against", OPTION_VALUE, FOR_RUN | FOR_TABLE | FOR_PLOT | FOR_REPORT, "ROW",
     "speed-ups over this row, like k0, cpu/naive, library, threads=1 or host=NAME"},
    {"energy", OPTION_FLAG, FOR_RUN, NULL,
     "also measure joules and watts, idle power included; over a second a case on a GPU"},
    {"profile", OPTION_FLAG, FOR_RUN, NULL,
     "call each case once, in a named range, with no probes or trial runs: for ncu and nsys"},
    {"trace", OPTION_VALUE, FOR_RUN, "FILE",
     "write the timeline of each end-to-end run, as JSON for Perfetto"},
    {"cache", OPTION_LIST, FOR_RUN | FOR_EXPLAIN | FOR_TUNE, "LIST",
     "cold or warm; by default cold on GPUs and warm on CPUs"},
    {"rounds", OPTION_VALUE, FOR_RUN | FOR_EXPLAIN, "N", "independent repeats of each case; by default 5"},
    {"min-time", OPTION_VALUE, FOR_RUN | FOR_EXPLAIN, "SECONDS",
     "sample each case for at least this long; by default 0.05"},
    {"max-time", OPTION_VALUE, FOR_RUN | FOR_EXPLAIN, "SECONDS",
     "and for at most this long, skipping a slower run; by default 5"},
    {"timeout", OPTION_VALUE, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, "SECONDS",
     "a longer call, or a crash, fails only its case; by default 60 for your own code; 0 is off"},
    {"quick", OPTION_FLAG, FOR_RUN | FOR_EXPLAIN, NULL, "--rounds=3 --min-time=0.01 --max-time=1"},
    {"quick", OPTION_FLAG, FOR_VERIFY, NULL, "fewer and smaller sizes, for sanitizers and simulators"},
    {"no-guards", OPTION_FLAG, FOR_VERIFY, NULL,
     "no guard bytes round buffers, so that a sanitizer sees their true ends"},
    {"dry-run", OPTION_FLAG, FOR_CASES | FOR_EXPLAIN | FOR_TUNE, NULL, "list the cases, and run nothing"},
    {"progress", OPTION_FLAG, FOR_CASES | FOR_EXPLAIN | FOR_TUNE | FOR_COMPILE | FOR_CHECK, NULL,
     "show progress even when stderr is no terminal"},
    {"no-skips", OPTION_FLAG, FOR_CASES | FOR_EXPLAIN, NULL, "exit with 3 if any case is skipped"},
    {"backend", OPTION_VALUE, FOR_CHECK, "NAME",
     "check this backend's devices, CPUs too; by default every GPU"},
    {"device", OPTION_LIST, FOR_CHECK, "LIST", "indices within the backend; by default all"},
    {"expect-devices", OPTION_VALUE, FOR_CHECK | FOR_REPORT, "N", "fail a node that has fewer"},
    {"expect-nodes", OPTION_VALUE, FOR_CHECK | FOR_REPORT, "N", "fail a fleet that has fewer"},
    {"max-age", OPTION_VALUE, FOR_CHECK | FOR_REPORT, "TIME",
     "fail a stored check that began longer ago, like 12h or 7d"},
    {"duration", OPTION_VALUE, FOR_CHECK, "TIME",
     "of the load on all devices at once, like 90s, 10m or 1h; by default 10s"},
    {"format", OPTION_VALUE, FOR_CHECK, "NAME", "text, json, prometheus or line; by default text"},
    {"self-test", OPTION_FLAG, FOR_CHECK, NULL, "inject faults, and show that the check catches each"},
    {"baseline", OPTION_VALUE, FOR_CHECK, "FILE", "the rows of an earlier check, to compare the rates with"},
    {"strict", OPTION_FLAG, FOR_CHECK, NULL, "exit with 1 for a warning too"},
    {"no-ceilings", OPTION_FLAG, FOR_RUN | FOR_EXPLAIN, NULL,
     "measure no ceilings, which saves a second or two"},
    {"only", OPTION_VALUE, FOR_RUN, "IDS", "keep the cases that have these ids; 'ab' gives it"},
    {"threshold", OPTION_REPEATED, FOR_GATE, "[PATTERN=]PERCENT",
     "the least change that counts; by default 5; may be repeated"},
    {"allow-missing", OPTION_REPEATED, FOR_GATE, "PATTERN",
     "these cases may be absent from the new results; may be repeated"},
    {"strict", OPTION_FLAG, FOR_GATE, NULL, "exit with 1 for an inconclusive case too"},
    {"format", OPTION_VALUE, FOR_GATE, "NAME", "table, markdown or junit; by default table"},
    {"relative", OPTION_FLAG, FOR_COMPARE, NULL,
     "across machines: compare each case's ratio to its library or ceiling"},
    {"from", OPTION_VALUE, FOR_NEW, "VARIANT", "write a copy of this teaching rung"},
    {"kind", OPTION_VALUE, FOR_AB, "NAME",
     "what the programs are: gpubench (the default), google for Google Benchmark, or csv for any that "
     "prints rows"},
    {"rounds", OPTION_VALUE, FOR_AB, "N", "processes of each program for every case; by default 5"},
    {"budget", OPTION_VALUE, FOR_AB, "SECONDS",
     "give inconclusive cases more rounds until this long has passed; by default 60"},
    {"timeout", OPTION_VALUE, FOR_AB, "SECONDS",
     "end a process that takes longer, and fail; by default 600 with --kind=google or csv, and else none"},
    {"save-old", OPTION_VALUE, FOR_AB, "FILE", "write OLD's rows"},
    {"save-new", OPTION_VALUE, FOR_AB, "FILE", "write NEW's rows"},
    {"format", OPTION_VALUE, FOR_EXPORT, "NAME",
     "google, github-action, bencher-v1 (for new Bencher projects), bencher (version 0) or markdown"},
    {"output", OPTION_VALUE, FOR_REPORT, "FILE", "the page to write; by default report.html"},
    {"findings", OPTION_FLAG, FOR_REPORT, NULL, "also print the findings that open the page"},
    {"output", OPTION_VALUE, FOR_TREND, "FILE", "also draw it: a .svg picture, or a whole .html report"},
    {"threshold", OPTION_REPEATED, FOR_TREND, "[PATTERN=]PERCENT",
     "the least change that counts; by default 2; may be repeated"},
    {"recent", OPTION_VALUE, FOR_TREND, "N", "a slowdown fails this many runs; by default 3"},
    {"allow-missing", OPTION_REPEATED, FOR_TREND, "PATTERN",
     "these cases may be absent from the newest run; may be repeated"},
    {"strict", OPTION_FLAG, FOR_TREND, NULL,
     "also fail a slowdown that came with a new host or driver, or may be an outlier"},
    {"format", OPTION_VALUE, FOR_TREND, "NAME", "text or json; by default text"},
    {"arch", OPTION_LIST, FOR_COMPILE, "LIST",
     "compute capabilities, like 86,90; by default those of the cards here"},
    {"quick", OPTION_FLAG, FOR_COMPILE, NULL,
     "only one specialisation of each kernel file, as a test of the code"},
    {"json", OPTION_FLAG, FOR_DEVICES, NULL, "print JSON"},
    {"output", OPTION_VALUE, FOR_PLOT, "FILE", ".svg, .png or .pdf; by default the terminal"},
    {"x", OPTION_VALUE, FOR_PLOT, "FIELD",
     "such as date, host or label; by default whichever of size, threads and block was swept"},
    {"y", OPTION_VALUE, FOR_PLOT, "COLUMN", "by default both time and rate, or with --against speedup"},
    {"series", OPTION_VALUE, FOR_PLOT, "FIELD",
     "one chart with a line for each backend, device or file, say; by default variant"},
    {"title", OPTION_VALUE, FOR_PLOT, "TEXT", "a heading for the picture"},
    {"ideas", OPTION_FLAG, FOR_PLOT, NULL, "put each rung's idea in the legend"},
    {"rows", OPTION_LIST, FOR_TABLE, "FIELDS",
     "a pivot's lines: columns of the file, keys of params, or file"},
    {"columns", OPTION_LIST, FOR_TABLE, "FIELDS", "and its columns"},
    {"value", OPTION_LIST, FOR_TABLE, "COLUMNS",
     "its cells: time, speedup, step or any column; by default time, or with --against speedup"},
    {"summary", OPTION_LIST, FOR_TABLE, "LIST",
     "of all the cases in a cell: mean (geometric), lowest, highest or count"},
    {"format", OPTION_VALUE, FOR_TABLE, "NAME", "text, markdown, csv or latex; by default text"},
    {"where", OPTION_REPEATED, FOR_TABLE | FOR_PLOT | FOR_REPORT | FOR_TREND, "COLUMN=VALUES",
     "keep the rows that have one of these values; may be repeated"},
    {0},
};

bool options_take_parameters(unsigned bit) {
    return bit & (FOR_CASES | FOR_EXPLAIN | FOR_TUNE);
}

static bool is_named(const char *name, const char *word, size_t length) {
    return strlen(name) == length && strncmp(name, word, length) == 0;
}

static Option find_option(unsigned bit, const char *word, size_t length) {
    for (const Option *option = options; option->name; option++)
        if ((option->commands & bit) && is_named(option->name, word, length))
            return *option;
    for (const Workload *const *workload = workloads; *workload && options_take_parameters(bit); workload++)
        for (const Parameter *parameter = (*workload)->parameters; parameter->name; parameter++)
            if (is_named(parameter->name, word, length))
                return parameter->kind == PARAMETER_TEXT
                           ? (Option){parameter->name, OPTION_TEXTS, .value = "TEXT"}
                           : (Option){parameter->name, OPTION_LIST, .value = "LIST"};
    return (Option){0};
}

static bool refuse_option(const char *command, unsigned bit, const char *word, size_t length, Error *error) {
    Words names = {0};
    words_add(&names, "help");
    for (const Option *option = options; option->name; option++)
        if (option->commands & bit)
            words_add(&names, option->name);
    for (const Workload *const *workload = workloads; *workload && options_take_parameters(bit); workload++)
        for (const Parameter *parameter = (*workload)->parameters; parameter->name; parameter++)
            words_intern(&names, parameter->name);
    size_t dashes = strspn(word, "-");
    Label typed = label_printf("%.*s", (int)(length - dashes), word + dashes);
    const char *meant = words_contain(&names, typed.text) ? typed.text : suggest_nearest(typed.text, &names);
    if (meant)
        error_set(error, ERROR_USAGE, "'%s' has no option %.*s; did you mean '--%s'?", command, (int)length,
                  word, meant);
    else
        error_set(error, ERROR_USAGE, "'%s' has no option %.*s; see 'gpubench %s --help'", command,
                  (int)length, word, command);
    words_free(&names);
    return false;
}

static Given *find_given(const Arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->count; i++)
        if (strcmp(arguments->given[i].name, name) == 0)
            return &arguments->given[i];
    return NULL;
}

static bool add_value(Arguments *arguments, Option option, const char *value, Error *error) {
    Given *given = find_given(arguments, option.name);
    if (given && (option.kind == OPTION_VALUE || option.kind == OPTION_OPTIONAL))
        return error_set(error, ERROR_USAGE, "--%s is given twice; keep one", option.name);
    if (!given)
        *(given = MEMORY_APPEND(arguments->given, arguments->count)) = (Given){option.name, option.kind};
    if (option.kind != OPTION_LIST && option.kind != OPTION_CHOICES) {
        words_add(&given->values, value);
        return true;
    }
    words_split(&given->values, value, ',');
    if (given->values.count > LIST_LIMIT)
        return error_set(error, ERROR_USAGE, "--%s has more than %d values", option.name, LIST_LIMIT);
    return !words_contain(&given->values, "") ||
           error_set(error, ERROR_USAGE, "--%s=%s has an empty item; remove the stray comma", option.name,
                     value);
}

/* Whether the word after an option that has no `=` is its value. An optional value starts with a digit, or is
 * among the choices, and no operand is either. */
static bool takes_next(Option option, const char *next) {
    if (!next || option.kind == OPTION_FLAG)
        return false;
    if (option.kind == OPTION_CHOICES) {
        Words choices = {0};
        words_split(&choices, option.value, ',');
        bool is_choice = words_contain(&choices, label_printf("%.*s", (int)strcspn(next, ","), next).text);
        words_free(&choices);
        return is_choice;
    }
    return option.kind == OPTION_OPTIONAL ? isdigit((unsigned char)next[0]) : strncmp(next, "--", 2) != 0;
}

static bool has_workload_file(const Arguments *arguments) {
    bool found = false;
    for (char *const *word = arguments->words; *word; word++)
        found |= (*word)[0] != '-' && user_find_language(*word, &(Language){0}, &(Error){0});
    return found && (arguments->bit & (FOR_CASES | FOR_EXPLAIN | FOR_TUNE));
}

bool arguments_parse(Arguments *arguments, const char *command, unsigned bit, char *const words[],
                     Error *error) {
    arguments->command = command;
    arguments->bit = bit;
    arguments->words = words;
    for (bool only_operands = false; *words && error_ok(error); words++) {
        const char *word = *words;
        if (only_operands || word[0] != '-' || !word[1]) {
            words_add(&arguments->operands, word);
            continue;
        }
        if ((only_operands = strcmp(word, "--") == 0)) {
            arguments->dashes = arguments->operands.count;
            continue;
        }
        size_t length = strcspn(word, "=");
        Option option = word[1] == '-' ? find_option(bit, word + 2, length - 2) : (Option){0};
        if (!option.name && word[1] == '-' && word[length] && has_workload_file(arguments))
            option = (Option){
                words_add(&arguments->unlisted, label_printf("%.*s", (int)length - 2, word + 2).text),
                OPTION_LIST, .value = "LIST"};
        if (!option.name)
            return refuse_option(command, bit, word, length, error);
        const char *value = word[length] ? word + length + 1 : takes_next(option, words[1]) ? *++words : NULL;
        value = !value && option.kind == OPTION_CHOICES ? option.value : value;
        if (option.kind == OPTION_FLAG && value)
            return error_set(error, ERROR_USAGE, "--%s takes no value", option.name);
        if (value ? !*value : option.kind != OPTION_FLAG && option.kind != OPTION_OPTIONAL)
            return error_set(error, ERROR_USAGE, "--%s needs a value: --%s=%s", option.name, option.name,
                             option.value);
        add_value(arguments, option, value ? value : "", error);
    }
    return error_ok(error);
}

void arguments_free(Arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++)
        words_free(&arguments->given[i].values);
    free(arguments->given);
    words_free(&arguments->operands);
    words_free(&arguments->unlisted);
}

const Words *arguments_values(const Arguments *arguments, const char *name) {
    const Given *given = find_given(arguments, name);
    return given ? &given->values : NULL;
}

const char *arguments_value(const Arguments *arguments, const char *name) {
    const Words *values = arguments_values(arguments, name);
    return values ? values->items[0] : NULL;
}

void arguments_seconds(const Arguments *arguments, const char *name, double *nanoseconds, Error *error) {
    const char *text = arguments_value(arguments, name);
    double seconds;
    if (text && duration_parse(text, MOST_SECONDS, &seconds))
        *nanoseconds = seconds * 1e9;
    else if (text)
        error_set(error, ERROR_USAGE, "--%s takes seconds from 0 to %d, like 0.5, 90s or 10m, not '%s'", name,
                  MOST_SECONDS, text);
}

int arguments_count(const Arguments *arguments, const char *name, int least, int most, int fallback,
                    Error *error) {
    const char *text = arguments_value(arguments, name);
    uint64_t count;
    if (text && size_parse(text, &count, &(Error){0}) && count >= (uint64_t)least && count <= (uint64_t)most)
        return (int)count;
    if (text)
        error_set(error, ERROR_USAGE, "--%s takes a whole number from %d to %d, not '%s'", name, least, most,
                  text);
    return fallback;
}

int arguments_choice(const Arguments *arguments, const char *name, const char *choices, Error *error) {
    const char *given = arguments_value(arguments, name);
    Words names = {0};
    words_split(&names, choices, ' ');
    bool is_known =
        given && (words_contain(&names, given) ||
                  suggest_fail(error, given, &names, "valid:", "unknown --%s '%.80s'", name, given));
    int choice = is_known ? (int)words_intern(&names, given) : 0;
    words_free(&names);
    return choice;
}
