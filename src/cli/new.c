/* gpubench new */
#include "src/cli/commands.h"

#include "base/suggest.h"
#include "bench/user/user.h"
#include "src/cli/sources.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Stands for the file's name, in the commands of its opening comment. */
static const char PLACEHOLDER[] = "THIS_FILE";

static bool find_language(const char *path, Language *language, Error *error) {
    return (user_find_language(path, language, &(Error){0}) && *language != LANGUAGE_LIBRARY) ||
           error_set(error, ERROR_USAGE,
                     "%s: the name must end in .c, .cu or .cl, which chooses the language", path);
}

static void explain_refusal(Text *why, const Workload *workload, const Variant *variant) {
    Text extensions = {0};
    for (Language language = 0; language < LANGUAGE_LIBRARY; language++)
        if (user_embedded_copy(workload, variant, language))
            text_append_item(&extensions, " or ", user_extension(language));
    if (extensions.length)
        text_append(why, "can be copied only to a %s file", extensions.data);
    else if (variant->flags & VARIANT_LIBRARY)
        text_append(why, "is a library's code, so there is nothing to copy");
    else if ((variant->flags & VARIANT_TUNED) || variant->configs)
        text_append(why, "is tuned code, which does not work apart from the rest of gpubench");
    else
        text_append(why, "has no kernel of its own to copy");
    text_free(&extensions);
}

static const char *find_copy(const Workload *workload, const char *name, Language language, Error *error) {
    const Variant *named = NULL;
    Words valid = {0};
    for (const Variant *variant = workload->variants; variant->name; variant++) {
        named = strcmp(variant->name, name) == 0 ? variant : named;
        if (user_embedded_copy(workload, variant, language) &&
            (language == LANGUAGE_C) == ((variant->backends & ON_HOST) != 0))
            words_intern(&valid, variant->name);
    }
    const char *text = named ? user_embedded_copy(workload, named, language) : NULL;
    Text why = {0}, list = {0};
    for (size_t i = 0; i < valid.count; i++)
        text_append_item(&list, ", ", valid.items[i]);
    if (named)
        explain_refusal(&why, workload, named);
    if (!text)
        error_set(error, ERROR_USAGE, "'%s' %s; for %s in a %s file, --from takes: %s%s", name,
                  named ? why.data : "is not a rung", workload->name, user_extension(language),
                  text_string(&list), named ? "" : suggest_hint(name, &valid).text);
    text_free(&why);
    text_free(&list);
    words_free(&valid);
    return text;
}

/* `from` may be NULL. */
static const char *find_starter(const char *name, const char *path, const char *from, Error *error) {
    const Workload *workload = workload_find(name);
    Language language;
    if (!workload || !workload->user)
        error_set(error, ERROR_USAGE, "'%s' has no starting point; valid: %s%s", name,
                  sources_list_workloads(),
                  workload ? "" : suggest_hint_from(name, sources_list_workloads()).text);
    else if (find_language(path, &language, error))
        return from ? find_copy(workload, from, language, error)
                    : user_embedded_file(label_printf("%s%s", name, user_extension(language)).text);
    return NULL;
}

/* Whether the path means the same in a comment and in a shell. */
static bool is_plain(const char *path) {
    while (isalnum((unsigned char)*path) || (*path && strchr("/._-", *path)))
        path++;
    return !*path;
}

static bool write_new_file(const char *path, const char *text, Error *error) {
    FILE *file = fopen(path, "wxe");
    if (!file)
        return error_set(error, ERROR_USAGE, "cannot write %s: %s", path,
                         errno == EEXIST ? "it exists, and 'new' never overwrites" : strerror(errno));
    for (const char *next; is_plain(path) && (next = strstr(text, PLACEHOLDER));
         text = next + strlen(PLACEHOLDER))
        fprintf(file, "%.*s%s", (int)(next - text), text, path);
    bool is_written = fputs(text, file) >= 0 && !ferror(file);
    if (fclose(file) == 0 && is_written)
        return true;
    error_set(error, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    unlink(path);
    return false;
}

static const char *find_whole_workload(const char *path, Error *error) {
    Language language;
    return find_language(path, &language, error)
               ? user_embedded_file(label_printf("workload%s", user_extension(language)).text)
               : NULL;
}

void new_command(const Arguments *arguments, Error *error) {
    const Words *operands = &arguments->operands;
    const char *from = arguments_value(arguments, "from");
    if (operands->count != 2 && (operands->count != 1 || from || workload_find(operands->items[0]))) {
        error_set(error, ERROR_USAGE, "give a workload and a file, like 'gpubench new matmul mine.cu'%s",
                  from ? "" : ", or only a file for a workload of your own");
        return;
    }
    const char *path = operands->items[operands->count - 1];
    const char *text = operands->count == 2 ? find_starter(operands->items[0], path, from, error)
                                            : find_whole_workload(path, error);
    if (text && write_new_file(path, text, error))
        printf("Wrote %s. Its opening comment has the commands that check it and time it.\n", path);
}
