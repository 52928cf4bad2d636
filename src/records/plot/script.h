/* Turns a figure into a gnuplot program: its data as variables, and the embedded scripts that draw them. */
#pragma once

#include "src/records/plot/figure.h"

/* `format` is svg, png, pdf or text; `columns` is the width of text. The program draws to its stdout. */
Text script_write(const Figure *figure, const char *format, int columns);
/* Appends a line that gives a variable any text, shortened to `limit` characters. */
void script_set_string(Text *script, const char *variable, const char *string, size_t limit);
