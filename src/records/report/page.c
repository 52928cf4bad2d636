#include "src/records/report/page.h"

#include "src/records/markup.h"
#include "src/records/params.h"

#include <math.h>
#include <string.h>

void page_write(const Page *page, const char *html, ...) {
    va_list texts;
    va_start(texts, html);
    for (; *html; html++) {
        if (html[0] == '%' && html[1] == 's') {
            markup_html(page->file, va_arg(texts, const char *));
            html++;
        } else {
            fputc(*html, page->file);
        }
    }
    va_end(texts);
}

void page_open_table(const Page *page, const char *headings) {
    Words words = {0};
    words_split(&words, headings, '|');
    page_write(page, "<div class=scroll tabindex=0><table><thead><tr>");
    for (size_t i = 0; i < words.count; i++) {
        bool is_number = words.items[i][0] == '>';
        page_write(page, is_number ? "<th class=n>%s" : "<th>%s", words.items[i] + is_number);
    }
    page_write(page, "<tbody>\n");
    words_free(&words);
}

void page_close_table(const Page *page) {
    page_write(page, "</table></div>\n");
}

void page_number_cell(const Page *page, double value, int decimals, const char *suffix) {
    page_write(page, "<td class=n>%s",
               isfinite(value) ? label_printf("%.*f%s", decimals, value, suffix).text : "");
}

void page_time_cell(const Page *page, const Row *row) {
    page_write(page, "<td class=n>");
    if (row && *row->reason)
        page_write(page, "<a href=\"#warnings\" title=\"%s\">(!)</a> ", row->reason);
    page_write(page, "%s", row && isfinite(row->median_ns) ? label_time(row->median_ns).text : "");
}

void page_ratio_cell(const Page *page, Ratio ratio) {
    page_write(page, "<td class=n>%s", ratio_label(ratio).text);
}

void page_rate_cell(const Page *page, const Row *row) {
    page_write(page, "<td class=n>%s %s", isnan(row->rate) ? "" : label_figure(row->rate).text,
               isnan(row->rate) ? "" : row->unit);
}

void page_problem(const Page *page, const Row *row) {
    Text settings = {0};
    text_append(&settings, "%s", strcmp(row->type, "u8") == 0 ? "" : row->type);
    params_describe(&settings, row->params, NULL);
    if (!isnan(row->block))
        text_append(&settings, " block=%.0f", row->block);
    page_write(page, "%s <span class=faint>%s</span>", row->workload, text_string(&settings));
    text_free(&settings);
}

void page_device(const Page *page, const Row *row) {
    page_write(page, "%s%s <span class=faint>%s%s%s%s</span>", row->backend,
               row->device_index > 0 ? label_printf(":%.0f", row->device_index).text : "", row->device,
               isnan(row->threads) ? "" : label_printf(", %.0f threads", row->threads).text,
               page->has_several_hosts ? ", " : "", page->has_several_hosts ? row->host : "");
}
