#include "base/text.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *reserve(Text *text, size_t more) {
    if (text->length + more >= text->capacity) {
        text->capacity = 2 * (text->length + more) + 32;
        char *larger = memory_new(text->capacity, 1);
        memcpy(larger, text_string(text), text->length);
        free(text->data);
        text->data = larger;
    }
    return text->data + text->length;
}

void text_append(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int needed = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (needed <= 0)
        return;
    char *end = reserve(text, (size_t)needed);
    va_start(arguments, format);
    vsnprintf(end, (size_t)needed + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)needed;
}

void text_append_bytes(Text *text, const char *bytes, size_t count) {
    char *end = reserve(text, count);
    memcpy(end, bytes, count);
    end[count] = '\0';
    text->length += count;
}

void text_append_item(Text *text, const char *separator, const char *item) {
    text_append(text, "%s%s", text->length ? separator : "", item);
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

void text_free(Text *text) {
    free(text->data);
    *text = (Text){0};
}

void text_make_printable(char *string) {
    for (; *string; string++)
        if ((unsigned char)*string < ' ' || *string == 0x7f)
            *string = ' ';
}

static void words_add_bytes(Words *words, const char *bytes, size_t count) {
    char *word = memory_new(count + 1, 1);
    memcpy(word, bytes, count);
    *MEMORY_APPEND(words->items, words->count) = word;
}

const char *words_add(Words *words, const char *word) {
    words_add_bytes(words, word, strlen(word));
    return words->items[words->count - 1];
}

void words_split(Words *words, const char *list, char separator) {
    for (const char *end; (end = strchr(list, separator)); list = end + 1)
        words_add_bytes(words, list, (size_t)(end - list));
    words_add(words, list);
}

void words_split_lines(Words *words, const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        words_add_bytes(words, text, length);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
}

static size_t words_find(const Words *words, const char *word) {
    size_t position = 0;
    while (position < words->count && strcmp(words->items[position], word) != 0)
        position++;
    return position;
}

bool words_contain(const Words *words, const char *word) {
    return words_find(words, word) < words->count;
}

bool words_list_has(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

size_t words_intern(Words *words, const char *word) {
    size_t position = words_find(words, word);
    if (position == words->count)
        words_add(words, word);
    return position;
}

void words_free(Words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (Words){0};
}

const char *text_last_line(Text *text) {
    while (text->length && text->data[text->length - 1] == '\n')
        text->data[--text->length] = '\0';
    if (!text->length)
        return "no message";
    char *line = strrchr(text->data, '\n');
    line = line ? line + 1 : text->data;
    text_make_printable(line);
    return line + strspn(line, " ");
}
