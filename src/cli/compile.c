/* gpubench compile, and the same step ahead of other commands. */
#include "src/cli/commands.h"

#include "backends/nvrtc.h"
#include "base/memory.h"
#include "src/cli/progress.h"
#include "src/cli/select.h"
#include "src/measure/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CARDS = 64 };

static void compile_with_progress(const Arguments *arguments, const Rehearsal *rehearsal) {
    Progress progress = progress_start(&(CaseList){0}, arguments_value(arguments, "progress"));
    rehearsal_compile(rehearsal, progress_show_compiling, &progress);
    progress_clear(&progress);
}

void compile_ahead(const Arguments *arguments, Rehearsal *rehearsal) {
    compile_with_progress(arguments, rehearsal);
    free(rehearsal->binaries.items);
}

typedef struct Cards {
    DeviceInfo items[MOST_CARDS];
    int count;
} Cards;

static void add_card(Cards *cards, DeviceInfo card) {
    for (int i = 0; i < cards->count; i++)
        if (strcmp(cards->items[i].name, card.name) == 0)
            return;
    if (cards->count < MOST_CARDS)
        cards->items[cards->count++] = card;
}

/* Takes 86, 8.6 or sm_86. */
static void add_named_card(Cards *cards, const char *name, Error *error) {
    Text valid = {0};
    DeviceInfo card;
    bool is_known = false;
    for (int capability = 0; capability < 200; capability++) {
        if (!nvrtc_knows(capability) || !stand_in_describe(capability, &card))
            continue;
        Label plain = label_printf("%d", capability), dotted = label_printf("%.1f", capability / 10.0);
        text_append_item(&valid, ", ", plain.text);
        if (!strcmp(name, plain.text) || !strcmp(name, dotted.text) || !strcmp(name, card.name)) {
            add_card(cards, card);
            is_known = true;
        }
    }
    if (!is_known)
        error_set(error, ERROR_USAGE, "--arch=%s is not a compute capability that is known here; valid: %s",
                  name, text_string(&valid));
    text_free(&valid);
}

static bool find_cards(const Arguments *arguments, Cards *cards, Error *error) {
    const Words *names = arguments_values(arguments, "arch");
    Error why = {0};
    int present = names && HAVE_CUDA ? 0 : backend_count(BACKEND_CUDA, &why);
    if (!HAVE_CUDA)
        return error_set(error, ERROR_SYSTEM, "cuda is missing: %s", why.text);
    if (!nvrtc_load(error))
        return false;
    for (size_t i = 0; names && i < names->count; i++)
        add_named_card(cards, names->items[i], error);
    for (int index = 0; index < present; index++)
        add_card(cards, backend_describe(BACKEND_CUDA, index));
    if (!names && !present)
        error_set(error, ERROR_USAGE,
                  "there is no CUDA card here to compile for; name some, like --arch=86,90");
    return error_ok(error);
}

/* The cases of `verify`, which has every type, setting and configuration, and of `run` with and without
 * --shmoo. */
static void rehearse_card(const Arguments *arguments, int index, Rehearsal *rehearsal, Error *error) {
    static const struct {
        Purpose purpose;
        const char *shmoo;
    } lists[] = {{PURPOSE_RUN}, {PURPOSE_RUN, ""}, {PURPOSE_VERIFY_QUICK}, {PURPOSE_VERIFY}};
    for (size_t i = 0; i < COUNT_OF(lists) && error_ok(error); i++) {
        Selection selection;
        CaseList list = {0};
        select_from(&(Arguments){.operands = arguments->operands}, lists[i].purpose, &selection, error);
        selection.shmoo = lists[i].shmoo;
        selection_add(&selection, "backend", backend_name(BACKEND_CUDA));
        selection_add(&selection, "device", label_printf("%d", index).text);
        rehearsal->is_timed = lists[i].purpose == PURPOSE_RUN;
        if (error_ok(error) && cases_list(&selection, &list, error))
            rehearsal_add_cases(rehearsal, &list);
        cases_free(&list);
        selection_free(&selection);
    }
    DeviceInfo card = backend_describe(BACKEND_CUDA, index);
    rehearsal_add_probes(rehearsal, &card);
    if (!arguments->operands.count)
        check_rehearse(rehearsal, &card);
}

static size_t count_of_module(const Binaries *binaries, size_t end, const Module *module) {
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += binaries->items[i]->module == module;
    return count;
}

/* Keeps one specialisation of each file, and a different one from card to card. */
static void keep_sample(Binaries *binaries) {
    Binaries sample = {0};
    for (size_t i = 0; i < binaries->count; i++) {
        Binary *binary = binaries->items[i];
        size_t all = count_of_module(binaries, binaries->count, binary->module);
        if (count_of_module(binaries, i, binary->module) == (size_t)binary->capability % all)
            *MEMORY_APPEND(sample.items, sample.count) = binary;
    }
    free(binaries->items);
    *binaries = sample;
}

static int by_file(const void *left, const void *right) {
    return strcmp((*(Binary *const *)left)->module->name, (*(Binary *const *)right)->module->name);
}

static void report_card(const DeviceInfo *card, Binaries *binaries, size_t pending, Error *error) {
    qsort(binaries->items, binaries->count, sizeof(Binary *), by_file);
    size_t cached = binaries->count - pending;
    printf("%s: %zu specialisation%s, of which %zu %s in the cache\n", card->name, binaries->count,
           plural(binaries->count), cached, cached == 1 ? "was" : "were");
    for (size_t i = 0; i < binaries->count; i++) {
        const Binary *binary = binaries->items[i];
        if (!i || binary->module != binaries->items[i - 1]->module)
            printf("  %4zu  %s\n", count_of_module(binaries, binaries->count, binary->module),
                   binary->module->name);
        if (binary->log.length)
            fprintf(stderr, "%s with '%s':\n%s\n", binary->module->name, binary->defines, binary->log.data);
        if (!error_ok(&binary->failure))
            error_set(error, ERROR_SYSTEM, "%s did not compile for %s", binary->module->name, card->name);
        if (!error_ok(&binary->cache_failure))
            error_set(error, ERROR_SYSTEM,
                      "the cache was not filled: %s; set GPUBENCH_CACHE to a folder of your own",
                      binary->cache_failure.text);
    }
}

static void compile_card(const Arguments *arguments, const Cards *cards, int index, Error *error) {
    Rehearsal first = {0}, second = {.launches = true};
    rehearse_card(arguments, index, &first, error);
    if (arguments_value(arguments, "quick"))
        keep_sample(&first.binaries);
    size_t pending = 0;
    for (size_t i = 0; i < first.binaries.count; i++)
        pending += binary_is_pending(first.binaries.items[i]);
    if (error_ok(error)) {
        compile_with_progress(arguments, &first);
        report_card(&cards->items[index], &first.binaries, pending, error);
    }
    /* Only compiled code tells how much shared memory a kernel declares. */
    if (error_ok(error))
        rehearse_card(arguments, index, &second, error);
    if (!error_ok(&second.misfit))
        error_set(error, second.misfit.kind, "%s", second.misfit.text);
    free(first.binaries.items);
    free(second.binaries.items);
}

void compile_command(const Arguments *arguments, Error *error) {
    static Cards cards;
    if (!find_cards(arguments, &cards, error))
        return;
    stand_in_install(cards.items, cards.count);
    for (int index = 0; index < cards.count && stdout_flush(error) && error_ok(error); index++)
        compile_card(arguments, &cards, index, error);
    Text folder = {0};
    kernel_cache_folder(&folder);
    if (error_ok(error))
        printf("Every launch fits in shared memory. The kernels are in %s.\n", text_string(&folder));
    text_free(&folder);
}
