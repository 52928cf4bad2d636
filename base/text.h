/* Growable strings, and lists of strings. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Starts zeroed. */
typedef struct Text {
    char *data;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_append_bytes(Text *text, const char *bytes, size_t count);
/* Appends `item`, after `separator` unless the text is empty. */
void text_append_item(Text *text, const char *separator, const char *item);
/* Never NULL; valid until the text next changes. */
const char *text_string(const Text *text);
void text_free(Text *text);

/* "s" unless the count is 1. */
static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* Replaces control characters, so that text from a file or a driver cannot steer a terminal. */
void text_make_printable(char *string);

/* The last line of a program's messages, which holds its complaint, made printable in place. */
const char *text_last_line(Text *text);

/* Starts zeroed, and owns its items. */
typedef struct Words {
    char **items;
    size_t count;
} Words;

/* Returns the copy, which stays where it is until the list is freed. */
const char *words_add(Words *words, const char *word);
/* Adds each piece between separators, empty ones too. */
void words_split(Words *words, const char *list, char separator);
/* Adds each line without its end, which is LF, CRLF or CR. */
void words_split_lines(Words *words, const char *text);
bool words_contain(const Words *words, const char *word);
/* Whether `word` is one of those in `list`, which has spaces between them. */
bool words_list_has(const char *list, const char *word);
/* The position of `word`, which is added unless it is there. */
size_t words_intern(Words *words, const char *word);
void words_free(Words *words);
