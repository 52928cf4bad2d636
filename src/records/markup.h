/* Writes text from users, files and drivers so that it stays text in a document. Each gives one line of valid
 * UTF-8. */
#pragma once

#include <stdio.h>

/* For HTML and XML, within an element or a quoted attribute. */
void markup_html(FILE *file, const char *text);
/* `html` is our own markup, in which each %s is such text. It has no other conversions. */
void markup_write(FILE *file, const char *html, ...);
/* For Markdown, within a paragraph or a table's cell. */
void markup_markdown(FILE *file, const char *text);
/* For LaTeX, within a paragraph or a table's cell. It needs no package. */
void markup_latex(FILE *file, const char *text);
/* For a terminal. Pads with blanks to `width` characters. */
void markup_plain(FILE *file, const char *text, int width);
