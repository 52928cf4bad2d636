#include "src/records/import/import.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Jansson's tree takes about ten times as much. */
enum { JSON_MIB_LIMIT = 128 };

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && isspace((unsigned char)*at))
        at++;
    return at;
}

static bool opens_object(const char *at, const char *end) {
    if (at == end || *at != '{')
        return false;
    const char *second = skip_blanks(at + 1, end);
    return second == end || *second == '"' || *second == '}';
}

bool import_is_json(Decoded text) {
    return opens_object(skip_blanks(text.start, text.end), text.end);
}

bool import_check_no_json(const char *name, Decoded text, Error *error) {
    size_t line = 2;
    for (const char *at = text.start; (at = memchr(at, '\n', (size_t)(text.end - at))); line++)
        if (opens_object(++at, text.end))
            return error_set(
                error, ERROR_USAGE,
                "%s has other text before its JSON, which starts on line %zu; remove that, or have "
                "the tool write a file, with --benchmark_out or --export-json",
                name, line);
    return true;
}

const char *import_string(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

/* Google Benchmark writes NaN and Infinity, which JSON lacks, as for the variation of a counter that is
 * always 0. Each becomes an empty string of the same length, which is no number either. */
static void blank_non_finite(char *text) {
    static const char *const words[] = {"NaN", "-NaN", "Infinity", "-Infinity"};
    bool is_quoted = false;
    for (char *at = text; *at; at++) {
        for (size_t i = 0; !is_quoted && i < COUNT_OF(words); i++) {
            if (*at == *words[i] && strncmp(at, words[i], strlen(words[i])) == 0) {
                memset(at, ' ', strlen(words[i]));
                at[0] = at[1] = '"';
            }
        }
        if (*at == '"')
            is_quoted = !is_quoted;
        else if (*at == '\\' && at[1])
            at++;
    }
}

static bool read_document(const json_t *document, Results *results, Error *error) {
    size_t before = results->count;
    if (json_is_array(json_object_get(document, "benchmarks")))
        import_google(document, results, error);
    else if (json_is_array(json_object_get(document, "results")))
        import_hyperfine(document, results, error);
    else
        error_set(error, ERROR_USAGE,
                  "this JSON has neither Google Benchmark's \"benchmarks\" nor hyperfine's \"results\"");
    if (results->count == before)
        error_set(error, ERROR_USAGE, "it lists no benchmark that ran");
    return error_ok(error);
}

static void refuse_syntax(const char *text, const char *document, const json_error_t *problem, Error *error) {
    int line = problem->line;
    for (const char *at = text; at < document; at++)
        line += *at == '\n';
    error_set(error, ERROR_USAGE, "line %d is not valid JSON (%s)%s", line, problem->text,
              json_error_code(problem) == json_error_premature_end_of_input
                  ? "; the file is cut off, as when a benchmark crashes"
                  : "");
}

bool import_json(const char *name, Decoded text, Results *results, Error *error) {
    size_t size = (size_t)(text.end - text.start);
    if (size > (size_t)JSON_MIB_LIMIT << 20)
        return error_set(error, ERROR_USAGE, "%s is past the limit of %d MiB for JSON; split it", name,
                         JSON_MIB_LIMIT);
    char *copy = memcpy(memory_new(size + 1, 1), text.start, size);
    blank_non_finite(copy);
    Error cause = {0};
    for (const char *at = copy, *end = copy + size; at < end && error_ok(&cause);) {
        json_error_t problem;
        json_t *document =
            json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
        if (!document)
            refuse_syntax(copy, at, &problem, &cause);
        else if (read_document(document, results, &cause))
            at = skip_blanks(at + problem.position, end);
        json_decref(document);
    }
    free(copy);
    return error_ok(&cause) || error_set(error, ERROR_USAGE, "%s: %s", name, cause.text);
}
