#include "src/check/drivers.h"

#include "base/memory.h"
#include "src/check/tests.h"

#include <stdlib.h>
#include <string.h>

typedef struct Install {
    Subject *node;
    const Row *device; /* its first */
    Label version;
} Install;

static int compare_models(const Install *a, const Install *b) {
    int order = strcmp(a->device->device, b->device->device);
    return order ? order : strcmp(a->device->backend, b->device->backend);
}

static int by_model_and_version(const void *left, const void *right) {
    const Install *a = left, *b = right;
    int order = compare_models(a, b);
    return order ? order : strverscmp(a->version.text, b->version.text);
}

/* A stored reason may have the words already. */
static void put_first(char **string, const char *words) {
    if (strstr(*string, words))
        return;
    Text both = {0};
    text_append(&both, "%s%s%s", words, **string ? "; " : "", *string);
    free(*string);
    *string = both.data;
}

static void warn(const Install *odd, const Install *usual) {
    Finding *finding = odd->node->findings;
    Text words = {0};
    text_append(&words, "its driver is %s, and its siblings' is %s", odd->version.text, usual->version.text);
    put_first(&finding->reason, words.data);
    put_first(&finding->complaint, words.data);
    text_free(&words);
    finding->health = finding->health > HEALTH_WARN ? finding->health : HEALTH_WARN;
    odd->node->health = odd->node->health > HEALTH_WARN ? odd->node->health : HEALTH_WARN;
}

static void compare_in_model(const Install *first, const Install *end) {
    const Install *usual = first;
    ptrdiff_t most = 0;
    for (const Install *run = first, *at = first; at < end; at++) {
        run = by_model_and_version(run, at) ? at : run;
        if (at - run >= most) {
            most = at - run;
            usual = run;
        }
    }
    for (const Install *install = first; install < end; install++)
        if (by_model_and_version(install, usual))
            warn(install, usual);
}

void drivers_compare(Judgement *judgement) {
    Install *installs = memory_new(judgement->subject_count, sizeof *installs);
    size_t count = 0;
    for (size_t i = 0; i + 1 < judgement->subject_count; i++) {
        Subject *node = &judgement->subjects[i];
        const Row *device = subject_row(node + 1);
        /* After a comma comes the version of the API, which is that of the program's build. */
        if (node->is_node && !node[1].is_node && *device->driver &&
            !strcmp(device->host, subject_row(node)->host))
            installs[count++] = (Install){
                node, device, label_printf("%.*s", (int)strcspn(device->driver, ","), device->driver)};
    }
    qsort(installs, count, sizeof *installs, by_model_and_version);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_models(&installs[first], &installs[end]))
            end++;
        compare_in_model(installs + first, installs + end);
    }
    free(installs);
}
