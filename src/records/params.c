#include "src/records/params.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

char *params_decode(const char *text, size_t length) {
    char *decoded = memory_new(length + 1, 1);
    for (size_t from = 0, to = 0; from < length; from++, to++) {
        decoded[to] = text[from];
        if (text[from] == '%' && from + 2 < length && isxdigit((unsigned char)text[from + 1]) &&
            isxdigit((unsigned char)text[from + 2])) {
            long byte = strtol((char[]){text[from + 1], text[from + 2], '\0'}, NULL, 16);
            if (byte >= ' ') { /* controls stay encoded, and so visible */
                decoded[to] = (char)byte;
                from += 2;
            }
        }
    }
    return decoded;
}

void params_encode(Text *text, const char *plain) {
    for (const unsigned char *c = (const unsigned char *)plain; *c; c++)
        text_append(text, (*c < 0x80 && isalnum(*c)) || strchr("-._~", *c) ? "%c" : "%%%02X", *c);
}

const char *params_next(const char *pair) {
    pair += strcspn(pair, " ");
    return pair + strspn(pair, " ");
}

static bool has_key(const char *pair, const char *key) {
    return strncmp(pair, key, strlen(key)) == 0 && pair[strlen(key)] == '=';
}

char *params_value(const char *params, const char *key) {
    for (const char *pair = params; *pair; pair = params_next(pair))
        if (has_key(pair, key))
            return params_decode(pair + strlen(key) + 1, strcspn(pair + strlen(key) + 1, " "));
    return memory_copy_string("");
}

bool params_have(const char *params, const char *key, const char *value) {
    char *found = params_value(params, key);
    bool is_same = strcmp(found, value) == 0;
    free(found);
    return is_same;
}

static const char *skip_ignored(const char *pair, const char *const ignored[]) {
    for (size_t i = 0; ignored && ignored[i];) {
        bool skips = has_key(pair, ignored[i]);
        pair = skips ? params_next(pair) : pair;
        i = skips ? 0 : i + 1;
    }
    return pair;
}

bool params_match(const char *a, const char *b, const char *const ignored[]) {
    for (;; a = params_next(a), b = params_next(b)) {
        a = skip_ignored(a, ignored);
        b = skip_ignored(b, ignored);
        size_t length = strcspn(a, " ");
        if (length != strcspn(b, " ") || strncmp(a, b, length) != 0)
            return false;
        if (!*a && !*b)
            return true;
    }
}

void params_describe(Text *text, const char *params, const char *const ignored[]) {
    for (const char *pair = params; *(pair = skip_ignored(pair, ignored)); pair = params_next(pair)) {
        char *decoded = params_decode(pair, strcspn(pair, " "));
        text_append(text, " %s", decoded);
        free(decoded);
    }
}
