#include "src/cli/defines.h"

#include "bench/user/description.h"

#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD_CHARACTERS CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789_"

static bool is_plain(const char *text) {
    return *text && !text[strspn(text, WORD_CHARACTERS ".+-")];
}

/* Multiplies the combinations by the values of one NAME=V1,V2. */
static void add_define(Words *combinations, Words *names, const char *given, Error *error) {
    size_t length = strspn(given, WORD_CHARACTERS), known = names->count;
    if (!strspn(given, CAPITALS) || length > LONGEST_NAME || given[length] != '=') {
        error_set(error, ERROR_USAGE,
                  "--define takes a name that starts with a capital, and values, like TILE=8,16; not '%s'",
                  given);
        return;
    }
    Label name = label_printf("%.*s", (int)length, given);
    if (words_intern(names, name.text) < known)
        error_set(error, ERROR_USAGE, "--define gives %s twice; list its values once, with commas",
                  name.text);
    Words values = {0}, larger = {0};
    words_split(&values, given + length + 1, ',');
    for (size_t i = 0; i < combinations->count && larger.count <= MOST_BUILDS; i++) {
        for (size_t v = 0; v < values.count && larger.count <= MOST_BUILDS; v++) {
            Text text = {0};
            text_append(&text, "%s%s%s=%s", combinations->items[i], known ? " " : "", name.text,
                        values.items[v]);
            words_intern(&larger, text.data);
            text_free(&text);
            if (!is_plain(values.items[v]))
                error_set(error, ERROR_USAGE, "a value of --define is a number or a word, not '%s'",
                          values.items[v]);
        }
    }
    words_free(&values);
    words_free(combinations);
    *combinations = larger;
}

void defines_combine(const Arguments *arguments, Words *combinations, Error *error) {
    const Words *defines = arguments_values(arguments, "define");
    Words names = {0};
    words_add(combinations, "");
    for (size_t i = 0; defines && i < defines->count && error_ok(error); i++)
        add_define(combinations, &names, defines->items[i], error);
    words_free(&names);
}
