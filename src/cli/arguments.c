/* Parses a command line by the option table, and reads the values that it gave. */
#include "src/cli/options.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "bench/user/user.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_LIMIT = 1024, MOST_SECONDS = 86400 };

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
    return found && options_take_parameters(arguments->bit);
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
