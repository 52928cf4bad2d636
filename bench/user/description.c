#include "bench/user/description.h"

#include "base/memory.h"

#define GPUBENCH_ITSELF
#include "include/gpubench.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

typedef struct Reading {
    gpubench_workload given; /* first, so that a call finds the rest from it */
    const Problem *problem;
    Description *description;
    Error mistake;
} Reading;

bool description_is_name(const char *text) {
    return *text && *text != '-' && strlen(text) <= LONGEST_NAME && strcmp(text, "all") != 0 &&
           !text[strspn(text, LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_.+-")];
}

static const char *keep(Reading *reading, const char *text) {
    Words *texts = &reading->description->texts;
    words_add(texts, text ? text : "");
    text_make_printable(texts->items[texts->count - 1]);
    return texts->items[texts->count - 1];
}

static const char *keep_name(Reading *reading, const char *name) {
    name = keep(reading, name);
    if (!description_is_name(name))
        error_set(&reading->mistake, ERROR_USAGE,
                  "'%s' cannot be a name; use up to %d letters, digits and dashes", name, LONGEST_NAME);
    return name;
}

static bool has_room(Reading *reading, int count, int most, const char *things) {
    return count < most ||
           error_set(&reading->mistake, ERROR_USAGE, "there may be at most %d %s", most, things);
}

static size_t declare_size(gpubench_workload *w, const char *name, size_t on_gpus, size_t on_cpus) {
    Reading *reading = (Reading *)w;
    Description *description = reading->description;
    if (!has_room(reading, description->size_count, SHAPE_MAX_RANK, "sizes"))
        return 1;
    int index = description->size_count++;
    description->sizes[index] = (DescribedSize){keep_name(reading, name), on_gpus, on_cpus};
    if (!on_gpus || !on_cpus || on_gpus > SIZE_LIMIT || on_cpus > SIZE_LIMIT)
        error_set(&reading->mistake, ERROR_USAGE, "the defaults of the size %s must be from 1 to 2^48",
                  description->sizes[index].name);
    return size_max(reading->problem ? reading->problem->shape.extent[index] : on_cpus, 1);
}

static size_t add_option(Reading *reading, DescribedOption option) {
    Description *description = reading->description;
    if (!has_room(reading, description->option_count, MOST_OPTIONS, "options"))
        return option.usual;
    /* A capital would make it look like a --define in the results. */
    if (!strspn(option.name, LETTERS) || option.name[strspn(option.name, LETTERS DIGITS "_-")])
        error_set(&reading->mistake, ERROR_USAGE, "an option's name is in small letters, unlike '%s'",
                  option.name);
    for (int i = 0; i < description->option_count; i++)
        if (strcmp(description->options[i].name, option.name) == 0)
            error_set(&reading->mistake, ERROR_USAGE, "there are two options called %s", option.name);
    int index = description->option_count++;
    description->options[index] = option;
    return reading->problem ? reading->problem->settings[index].number : option.usual;
}

static size_t declare_option(gpubench_workload *w, const char *name, size_t usual, size_t least, size_t most,
                             const char *help) {
    Reading *reading = (Reading *)w;
    DescribedOption option = {keep_name(reading, name), keep(reading, help), NULL, usual, least, most};
    if (usual < least || usual > most || most > SIZE_LIMIT)
        error_set(
            &reading->mistake, ERROR_USAGE,
            "--%s needs a default, a least and a most value up to 2^48, in that order; not %zu, %zu and %zu",
            option.name, usual, least, most);
    return add_option(reading, option);
}

static size_t declare_choice(gpubench_workload *w, const char *name, const char *choices, const char *help) {
    Reading *reading = (Reading *)w;
    DescribedOption option = {keep_name(reading, name), keep(reading, help), keep(reading, choices)};
    Words each = {0}, distinct = {0};
    words_split(&each, option.choices, ',');
    for (size_t i = 0; i < each.count; i++)
        if (words_intern(&distinct, keep_name(reading, each.items[i])) != i)
            error_set(&reading->mistake, ERROR_USAGE, "--%s has the choice %s twice", option.name,
                      each.items[i]);
    words_free(&each);
    words_free(&distinct);
    return add_option(reading, option);
}

static void require(gpubench_workload *w, int condition, const char *reason) {
    Reading *reading = (Reading *)w;
    if (!condition && !reading->description->unmet)
        reading->description->unmet = keep(reading, reason);
}

static void declare_array(gpubench_workload *w, int is_output, const char *name, gpubench_type type,
                          size_t first, size_t second, size_t third) {
    static const Type types[] = {
        [GPUBENCH_U8] = TYPE_BYTE, [GPUBENCH_I32] = TYPE_I32, [GPUBENCH_U32] = TYPE_U32,
        [GPUBENCH_I64] = TYPE_I64, [GPUBENCH_U64] = TYPE_U64, [GPUBENCH_F32] = TYPE_F32,
        [GPUBENCH_F64] = TYPE_F64};
    Reading *reading = (Reading *)w;
    Description *description = reading->description;
    int *count = is_output ? &description->output_count : &description->input_count;
    Shape shape = {1 + (second != SIZE_MAX) + (third != SIZE_MAX), {first, second, third}};
    name = keep_name(reading, name);
    if ((size_t)type >= COUNT_OF(types))
        error_set(&reading->mistake, ERROR_USAGE,
                  "%s needs a type such as GPUBENCH_F32, and then its extents", name);
    else if (has_room(reading, *count, PROBLEM_PORTS, is_output ? "outputs" : "inputs"))
        (is_output ? description->outputs : description->inputs)[(*count)++] =
            (DescribedArray){name, types[type], shape};
}

static void add_rung(Reading *reading, DescribedRung rung) {
    Description *description = reading->description;
    for (size_t i = 0; i < description->rung_count; i++)
        if (strcmp(description->rungs[i].name, rung.name) == 0)
            error_set(&reading->mistake, ERROR_USAGE, "there are two rungs called %s", rung.name);
    *MEMORY_APPEND(description->rungs, description->rung_count) = rung;
}

static void declare_function(gpubench_workload *w, gpubench_role role, gpubench_function *function,
                             const char *name, const char *idea, gpubench_function *reference) {
    Reading *reading = (Reading *)w;
    Description *description = reading->description;
    description->reference = reference;
    if (role == GPUBENCH_MAKE && description->input_count)
        description->inputs[description->input_count - 1].make = function;
    else if (role == GPUBENCH_MAKE)
        error_set(&reading->mistake, ERROR_USAGE,
                  "gpubench_make must follow the gpubench_input that it is for");
    else if (role != GPUBENCH_PREPARE)
        add_rung(reading, (DescribedRung){keep_name(reading, name), keep(reading, idea), .solve = function,
                                          .is_on_cpu = role == GPUBENCH_CPU_VARIANT});
    else if (description->rung_count && description->rungs[description->rung_count - 1].solve)
        description->rungs[description->rung_count - 1].prepare = function;
    else
        error_set(&reading->mistake, ERROR_USAGE, "gpubench_prepare must follow the variant that it is for");
}

static void declare_library(gpubench_workload *w, const char *name, const char *file, const char *idea) {
    Reading *reading = (Reading *)w;
    add_rung(reading, (DescribedRung){keep_name(reading, name), keep(reading, idea), keep(reading, file)});
}

static sigjmp_buf crash;

static void on_crash(int number) {
    siglongjmp(crash,
               number); // NOLINT(bugprone-signal-handler): the signals come from this thread's own faults
}

/* Cases are listed in the process that holds the user's results, which must outlive a slip in `describe`. */
static void call_describe(UserFunction *describe, Reading *reading) {
    static const int faults[] = {SIGSEGV, SIGFPE, SIGILL, SIGABRT};
    struct sigaction before[COUNT_OF(faults)];
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = on_crash}, &before[i]);
    if (sigsetjmp(crash, 1))
        error_set(&reading->mistake, ERROR_USAGE,
                  "it crashed; look for a division by zero, a bad pointer or a failed assertion");
    else
        ((void (*)(gpubench_workload *))describe)(&reading->given);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &before[i], NULL);
}

static void take_members(Reading *reading) {
    const gpubench_workload *given = &reading->given;
    Description *description = reading->description;
    description->summary = given->summary ? keep(reading, given->summary) : NULL;
    description->item_name = given->item_name ? keep_name(reading, given->item_name) : NULL;
    description->flops = given->flops;
    description->items = given->items;
    description->bytes = given->bytes;
    description->tolerance = given->tolerance;
    const char *mistake = !description->size_count     ? "it declares no gpubench_size"
                          : !description->output_count ? "it declares no gpubench_output"
                          : !description->reference    ? "it adds no gpubench_variant"
                          : !(given->tolerance < 1)    ? "the tolerance is relative, and must be under 1"
                                                       : NULL;
    const double amounts[] = {given->flops, given->items, given->bytes};
    for (size_t i = 0; i < COUNT_OF(amounts) && !description->unmet; i++)
        if (!isfinite(amounts[i]) || amounts[i] < 0)
            mistake = "flops, items and bytes must be finite, and not negative";
    if (mistake)
        error_set(&reading->mistake, ERROR_USAGE, "%s", mistake);
}

bool description_read(const UserCode *code, const Problem *problem, Description *description, Error *error) {
    static const struct gpubench_describing calls = {declare_size,  declare_option,   declare_choice, require,
                                                     declare_array, declare_function, declare_library};
    *description = (Description){0};
    UserFunction *describe = user_find_function(code, "describe");
    if (!describe)
        return error_set(error, ERROR_USAGE,
                         "%s is not a workload, since it has no 'void describe(gpubench_workload *w)'%s. To "
                         "add it to a ladder, name the workload, and give the file as --source",
                         code->path, code->language == LANGUAGE_OPENCL ? " under #ifdef GPUBENCH_HOST" : "");
    Reading reading = {{.tolerance = -1, .calls = &calls}, problem, description};
    user_enter(code);
    call_describe(describe, &reading);
    user_leave();
    take_members(&reading);
    return error_ok(&reading.mistake) ||
           error_set(error, ERROR_USAGE, "%s, in describe%s%s: %s", code->path, problem ? " at size " : "",
                     problem ? label_shape(problem->shape).text : "", reading.mistake.text);
}

static bool arrays_agree(const DescribedArray a[], const DescribedArray b[], bool with_shapes) {
    bool agree = true;
    for (int i = 0; i < PROBLEM_PORTS; i++)
        agree &= a[i].type == b[i].type &&
                 (!with_shapes || shape_elements(a[i].shape) == shape_elements(b[i].shape));
    return agree;
}

bool descriptions_agree(const Description *a, const Description *b, bool with_shapes) {
    bool agree = a->size_count == b->size_count && a->option_count == b->option_count;
    for (int i = 0; agree && i < a->option_count; i++)
        agree = strcmp(a->options[i].name, b->options[i].name) == 0;
    return agree && arrays_agree(a->inputs, b->inputs, with_shapes) &&
           arrays_agree(a->outputs, b->outputs, with_shapes);
}

void description_free(Description *description) {
    free(description->rungs);
    words_free(&description->texts);
}
