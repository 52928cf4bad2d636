#include "base/delimiter.h"

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

enum { TAB, SEMICOLON, COMMA, BLANK, CANDIDATES, SAMPLE_LINES = 256 };

/* In order of preference: the later ones also occur inside numbers. */
static const char candidates[CANDIDATES] = {'\t', ';', ',', ' '};

typedef struct Line {
    size_t count[CANDIDATES]; /* outside quotes */
    bool starts_with_number;
    bool blanks_part_numbers; /* as in "1,5 2,5", where the commas cannot be the delimiter */
} Line;

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

static const char *skip(const char *cursor, const char *end, const char *set) {
    while (cursor < end && is_one_of(*cursor, set))
        cursor++;
    return cursor;
}

char delimiter_declared(const char *start, const char *end) {
    start = skip(start, end, "\"");
    if (end - start < 5 || strncasecmp(start, "sep=", 4) != 0 || !is_one_of(start[4], "\t;, "))
        return 0;
    const char *rest = skip(start + 5, end, "\"\t;, ");
    return rest == end || is_one_of(*rest, "\r\n") ? start[4] : 0;
}

static bool blanks_part_numbers(const char *start, const char *end) {
    if (skip(start, end, "0123456789+-.,eE ") != end)
        return false;
    for (const char *cursor = start; cursor + 1 < end; cursor++) {
        if (!isdigit((unsigned char)*cursor) || cursor[1] != ' ')
            continue;
        const char *next = skip(cursor + 1, end, " ");
        bool may_be_thousands = next == cursor + 2 && skip(next, end, "0123456789") == next + 3;
        if (next < end && *next != ',' && !may_be_thousands)
            return true;
    }
    return false;
}

/* `start` is not a blank. Returns the end of the line. */
static const char *measure_line(const char *start, const char *end, Line *line) {
    const char *digit = skip(start, end, "\"+-.\t;,"), *cursor = start;
    *line = (Line){.starts_with_number = digit < end && isdigit((unsigned char)*digit)};
    bool quoted = false;
    for (char previous = ' '; cursor < end && (quoted || !is_one_of(*cursor, "\r\n")); previous = *cursor++) {
        if (*cursor == '"' && *start != '#' && (quoted || is_one_of(previous, "\t;, \"")))
            quoted = !quoted;
        if (quoted)
            continue;
        for (int i = TAB; i < BLANK; i++)
            line->count[i] += *cursor == candidates[i];
        line->count[BLANK] += cursor > start && previous == ' ' && *cursor != ' ';
    }
    line->blanks_part_numbers = blanks_part_numbers(start, cursor);
    return cursor;
}

/* The most lines that have the candidate equally often, or 0 if under half of the body has it at all. */
static size_t score(const Line *lines, size_t count, size_t body, int candidate) {
    size_t present = 0, best = 0;
    for (size_t i = 0; i < count; i++) {
        if (!lines[i].count[candidate] || (candidate == COMMA && lines[i].blanks_part_numbers))
            continue;
        present += i >= body;
        size_t agreeing = 0;
        for (size_t j = i; j < count; j++)
            agreeing += lines[j].count[candidate] == lines[i].count[candidate];
        best = agreeing > best ? agreeing : best;
    }
    return 2 * present >= count - body ? best : 0;
}

/* Lines such as #1001,10 are sampled only if no others have a digit: else they may be comments. */
// NOLINTNEXTLINE(misc-no-recursion): once, with takes_hashes
static size_t sample_lines(const char *start, const char *end, bool takes_hashes, Line *lines) {
    size_t count = 0;
    bool has_digit = false;
    for (const char *cursor = start; count < SAMPLE_LINES && (cursor = skip(cursor, end, " \r\n")) < end;) {
        const char *stop = measure_line(cursor, end, &lines[count]);
        bool is_comment = *cursor == '#' && (!takes_hashes || skip(cursor + 1, stop, "# ") > cursor + 1);
        count += !is_comment && skip(cursor, stop, "\t;, ") < stop;
        for (; cursor < stop; cursor++)
            has_digit |= !is_comment && isdigit((unsigned char)*cursor);
    }
    return has_digit || takes_hashes ? count : sample_lines(start, end, true, lines);
}

char delimiter_guess(const char *start, const char *end) {
    Line lines[SAMPLE_LINES];
    size_t count = sample_lines(start, end, false, lines);
    /* Titles hold any punctuation, so the body starts at the first number, if there is one. */
    size_t body = 0;
    while (body < count && !lines[body].starts_with_number)
        body++;
    if (body == count)
        body = 0;
    int best = TAB;
    size_t best_score = 0;
    for (int candidate = TAB; candidate < (best_score ? BLANK : CANDIDATES); candidate++) {
        size_t candidate_score = score(lines, count, body, candidate);
        if (candidate_score > best_score) {
            best = candidate;
            best_score = candidate_score;
        }
    }
    return candidates[best];
}
