/* Text for people: wrapped to a width that any terminal, log or issue tracker shows whole. */
#pragma once

#include "base/error.h"

#include <stdio.h>

enum { TERMINAL_WIDTH = 100 };

#define TERMINAL_BOLD "\033[1m"
#define TERMINAL_DIM "\033[2m"
#define TERMINAL_RED "\033[31m"
#define TERMINAL_PLAIN "\033[0m"

/* TERMINAL_WIDTH, or less if `file` is a narrower terminal. $GPUBENCH_WIDTH overrides both. */
int terminal_width(FILE *file);
/* One of the codes above if stdout is a terminal that wants colour, and otherwise "". */
const char *terminal_style(const char *code);
/* The columns that UTF-8 text takes, not counting style codes. */
int terminal_columns(const char *text);

/* Writes text from `column` on, and a newline. It breaks lines at blanks, and starts each further line with
 * `indent` blanks. A word that is wider than a line breaks only after its commas. */
void terminal_wrap(FILE *file, const char *text, int column, int indent);
/* Prints a line to stdout in that way, from the first column. */
void terminal_print(int indent, const char *format, ...) PRINTF_LIKE(2);

/* For after a failed write to stdout. If that is a pipe that its reader has closed, as `head` does, this
 * sends the rest of the output nowhere, and gives true. */
bool terminal_drop_if_unread(void);
/* Whether that has happened. */
bool terminal_is_dropped(void);
