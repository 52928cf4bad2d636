/* Plays a user's `describe`, with a call for each line of the input: a letter, a name, three numbers and a
 * text. */
#include "tests/fuzz/parsers.h"

#include "bench/user/description.h"

#define GPUBENCH_ITSELF
#include "include/gpubench.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static Words lines;

static void nothing(void) {
}

static void declare(gpubench_workload *w, char call, const char *name, const size_t n[3], const char *text) {
    if (call == 's')
        gpubench_size(w, name, n[0], n[1]);
    else if (call == 'p')
        gpubench_option(w, name, n[0], n[1], n[2], text);
    else if (call == 'c')
        gpubench_choice(w, name, text, text);
    else if (call == 'r')
        gpubench_require(w, n[0] != 0, text);
    else if (call == 'i' || call == 'o')
        w->calls->array(w, call == 'o', name, (gpubench_type)(n[0] % 16), n[1], n[2], SIZE_MAX);
    else if (call == 'f')
        w->calls->function(w, (gpubench_role)(n[0] % 4), nothing, name, text, nothing);
    else if (call == 'l')
        gpubench_library(w, name, text, text);
    else if (call == 'm' && text)
        *w = (gpubench_workload){text,         strtod(text, NULL), (double)n[0], text,
                                 (double)n[1], (double)n[2] / 8,   w->calls};
}

void describe(gpubench_workload *w);
void describe(gpubench_workload *w) {
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i], *rest = line + strcspn(line, " ");
        Label name = label_printf("%.*s", (int)(rest - line), line);
        size_t numbers[3];
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            numbers[n] = strtoull(rest, &rest, 10);
        declare(w, *line, *line ? name.text + 1 : NULL, numbers, *rest ? rest + 1 : NULL);
    }
}

/* The sizes of a description that is accepted must be well formed. */
static void check_sizes(const Description *description, bool is_gpu) {
    Words texts = {0}, each = {0};
    Sizes sizes = description_sizes(description, is_gpu, false, &texts);
    words_add(&each, sizes.size);
    words_split(&each, sizes.shmoo, ':');
    words_split(&each, sizes.verify, ',');
    words_split(&each, sizes.verify_quick, ',');
    for (size_t i = 0; i < each.count; i++) {
        Error error = {0};
        if (!shape_parse(each.items[i], &(Shape){0}, &error) && !strstr(error.text, "past the limit"))
            abort();
    }
    words_free(&each);
    words_free(&texts);
}

void declarations_read(const char *text) {
    UserCode code = {.path = "fuzz.c", .library = dlopen(NULL, RTLD_NOW)};
    Description description;
    Error error = {0};
    words_split(&lines, text, '\n');
    if (description_read(&code, NULL, &description, &error)) {
        check_sizes(&description, false);
        check_sizes(&description, true);
    } else if (strstr(error.text, "fuzz.c, in describe: it crashed") == error.text ||
               !user_find_function(&code, "describe")) {
        abort();
    }
    description_free(&description);
    words_free(&lines);
    dlclose(code.library);
}
