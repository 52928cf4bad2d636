#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 44, SHORT_LIST = 16 };

static int folded(char letter) {
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

/* The letters to add, drop, change or swap with a neighbour (optimal string alignment). */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            cost[i][j] = !i || !j ? i + j
                                  : size_min(size_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                             cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                cost[i][j] = size_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *suggest_nearest(const char *typed, const Words *names) {
    size_t length = strlen(typed), least = SIZE_MAX;
    const char *nearest = NULL;
    /* A number is not a slip for another number. */
    for (size_t i = 0; i < names->count && length <= LONGEST_NAME && !isdigit((unsigned char)*typed); i++) {
        const char *name = names->items[i];
        size_t name_length = strlen(name), shorter = size_min(length, name_length);
        if (name_length > LONGEST_NAME || strcmp(name, typed) == 0)
            continue;
        size_t distance = edit_distance(typed, length, name, name_length),
               allowed = length > 5 ? 2 : length > 2;
        /* A name that was cut short, or that runs on, counts as the most distant slip. */
        if (distance > allowed && shorter >= 3 && strncasecmp(typed, name, shorter) == 0)
            distance = allowed = 3;
        if (distance <= allowed && distance <= least &&
            !(nearest && strcmp(nearest, name) == 0 && distance == least)) {
            nearest = distance < least ? name : NULL; /* of two that are as near, neither is a safe guess */
            least = distance;
        }
    }
    return nearest;
}

Label suggest_hint(const char *typed, const Words *names) {
    const char *nearest = suggest_nearest(typed, names);
    return nearest ? label_printf("; did you mean '%s'?", nearest) : (Label){""};
}

Label suggest_hint_from(const char *typed, const char *list) {
    Words names = {0};
    for (; *list; list += strspn(list, ", ")) {
        size_t length = strcspn(list, ", ");
        words_add(&names, label_printf("%.*s", (int)length, list).text);
        list += length;
    }
    Label hint = suggest_hint(typed, &names);
    words_free(&names);
    return hint;
}

bool suggest_fail(Error *error, const char *typed, const Words *names, const char *lead, const char *problem,
                  ...) {
    Error cause = {0};
    va_list arguments;
    va_start(arguments, problem);
    error_set_list(&cause, ERROR_USAGE, problem, arguments);
    va_end(arguments);
    Text text = {0};
    const char *nearest = suggest_nearest(typed, names);
    bool is_listed = !nearest || names->count <= SHORT_LIST;
    text_append(&text, "%s%s", cause.text, suggest_hint(typed, names).text);
    if (is_listed)
        text_append(&text, nearest ? " (%s" : "; %s", lead);
    for (size_t i = 0; i < names->count && is_listed; i++)
        text_append(&text, "%s%.80s", i ? ", " : " ", names->items[i]);
    text_append(&text, "%s", nearest && is_listed ? ")" : "");
    text_make_printable(text.data);
    error_set(error, ERROR_USAGE, "%s", text.data);
    text_free(&text);
    return false;
}
