#include "src/records/markup.h"

#include "src/records/utf8.h"

#include <string.h>

enum { TEXT_LIMIT = 2000 };

static void write_escaped(FILE *file, const char *text, const char *after_backslash) {
    Text clean = {0};
    utf8_append_printable(&clean, text, TEXT_LIMIT);
    for (const char *c = text_string(&clean); *c; c++) {
        /* XML forbids U+FFFE and U+FFFF. */
        if (strncmp(c, "\xef\xbf\xbe", 3) == 0 || strncmp(c, "\xef\xbf\xbf", 3) == 0) {
            c += 2;
            continue;
        }
        const char *entity = *c == '&'    ? "&amp;"
                             : *c == '<'  ? "&lt;"
                             : *c == '>'  ? "&gt;"
                             : *c == '"'  ? "&quot;"
                             : *c == '\'' ? "&#39;"
                                          : NULL;
        if (entity) {
            fputs(entity, file);
            continue;
        }
        if (strchr(after_backslash, *c))
            fputc('\\', file);
        fputc(*c, file);
    }
    text_free(&clean);
}

void markup_html(FILE *file, const char *text) {
    write_escaped(file, text, "");
}

void markup_write(FILE *file, const char *html, ...) {
    va_list texts;
    va_start(texts, html);
    for (; *html; html++) {
        if (html[0] == '%' && html[1] == 's') {
            markup_html(file, va_arg(texts, const char *));
            html++;
        } else {
            fputc(*html, file);
        }
    }
    va_end(texts);
}

void markup_markdown(FILE *file, const char *text) {
    write_escaped(file, text, "\\`*_[]|~$#@!");
}

static const char *latex_for(const char *c) {
    static const char *const specials[][2] = {
        {"\\", "\\textbackslash{}"},
        {"^", "\\textasciicircum{}"},
        {"~", "\\textasciitilde{}"},
        {"<", "\\textless{}"},
        {">", "\\textgreater{}"},
        {"|", "\\textbar{}"},
        {"\"", "\\texttt{\\char34}"},
        {"`", "\\texttt{\\char18}"},
        {"{", "\\{"},
        {"}", "\\}"},
        {"$", "\\$"},
        {"&", "\\&"},
        {"#", "\\#"},
        {"_", "\\_"},
        {"%", "\\%"},
        /* After a row's \\ these two would be its options, and the others would join the next character. */
        {"[", "{[}"},
        {"*", "{*}"},
        {"--", "-{}"},
        {"''", "'{}"},
        {",,", ",{}"}};
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (strncmp(c, specials[i][0], strlen(specials[i][0])) == 0)
            return specials[i][1];
    return NULL;
}

void markup_latex(FILE *file, const char *text) {
    Text clean = {0};
    utf8_append_printable(&clean, text, TEXT_LIMIT);
    const char *start = text_string(&clean);
    for (const char *c = start; *c; c++) {
        bool is_power = (c == start || c[-1] == ' ' || c[-1] == '=') && strncmp(c, "2^", 2) == 0;
        int digits = is_power ? (int)strspn(c + 2, "0123456789") : 0;
        if (digits) {
            fprintf(file, "$2^{%.*s}$", digits, c + 2);
            c += 1 + digits;
        } else if (strncmp(c, "±", strlen("±")) == 0) {
            fputs("$\\pm$", file);
            c += strlen("±") - 1;
        } else if (latex_for(c)) {
            fputs(latex_for(c), file);
        } else {
            fputc(*c, file);
        }
    }
    text_free(&clean);
}

void markup_plain(FILE *file, const char *text, int width) {
    Text clean = {0};
    utf8_append_printable(&clean, text, TEXT_LIMIT);
    int length = (int)utf8_count(text_string(&clean));
    fprintf(file, "%s%*s", text_string(&clean), width > length ? width - length : 0, "");
    text_free(&clean);
}
