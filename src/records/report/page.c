#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

RowGroup rows_keep(RowGroup rows, bool (*passes)(const Row *row)) {
    RowGroup kept = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (passes(rows.entries[i].row))
            *MEMORY_APPEND(kept.entries, kept.count) = rows.entries[i];
    return kept;
}

const char *grade_name(Grade grade) {
    static const char *const names[] = {"none", "pass", "warn", "fail"};
    return names[grade];
}

void page_append_place(Text *text, const Page *page, const Row *row) {
    text_append(text, "%s", row->backend);
    if (row->device_index > 0)
        text_append(text, ":%.0f", row->device_index);
    if (page->has_several_models && *row->device)
        text_append(text, " (%s)", row->device);
    if (page->has_several_hosts && *row->host)
        text_append(text, " on %s", row->host);
}

void page_append_name(Text *text, const Page *page, const Entry *entry, const Words *fields) {
    const Row *row = entry->row;
    bool has_place = false;
    Text settings = {0};
    for (size_t i = 0; i < fields->count; i++) {
        const char *field = fields->items[i];
        if (!strcmp(field, "backend") || !strcmp(field, "device") || !strcmp(field, "device_index") ||
            !strcmp(field, "host"))
            has_place = true;
        else if (strcmp(field, "size") == 0 && *row->size)
            text_append_item(text, ", ", row_size_label(row).text);
        else if (!strcmp(field, "threads") || !strcmp(field, "pipeline") || field_is_method(field))
            naming_append_field(&settings, entry, field, ", ");
        else if (strcmp(field, "workload") != 0 &&
                 (strcmp(field, "type") != 0 || strcmp(row->type, "u8") != 0))
            naming_append_field(text, entry, field, ", ");
    }
    if (has_place && !row_is_split(row)) {
        text_append_item(text, ", ", "");
        page_append_place(text, page, row);
    }
    if (settings.length)
        text_append_item(text, ", ", settings.data);
    text_free(&settings);
}

void page_append_shared(Text *text, const Page *page, RowGroup rows, const char *except) {
    Text all = {0};
    Grouping devices = grouping_by(rows.entries, rows.count, FIELDS_OF_DEVICE);
    text_append(&all, "%s label cache%s", except, devices.count > 1 ? " backend machine" : "");
    Naming naming = naming_make(rows.entries, rows.count, all.data);
    page_append_name(text, page, rows.entries, &naming.shared);
    naming_free(&naming);
    grouping_free(&devices);
    text_free(&all);
}

Label page_device_label(const Row *row) {
    return label_printf(row->device_index >= 0 ? "%.40s:%.0f" : "%.40s", row->backend, row->device_index);
}

bool page_shows_rate(const Row *row) {
    return row->rate > 0 && !row_has_flag(row, FLAG_LATENCY);
}

Label page_rate_label(const Row *row) {
    return page_shows_rate(row) ? label_printf("%s %.20s", label_figure(row->rate).text, row->unit)
                                : label_time(row->median_ns);
}

void page_open_table(const Page *page, const char *class_name, const char *headings) {
    Words words = {0};
    words_split(&words, headings, '|');
    markup_write(page->file, "<div class=scroll><table class=\"%s\"><thead><tr>", class_name);
    for (size_t i = 0; i < words.count; i++) {
        char kind = words.items[i][0];
        markup_write(page->file,
                     kind == '>'   ? "<th class=n>%s"
                     : kind == '~' ? "<th class=\"n wide\">%s"
                                   : "<th>%s",
                     words.items[i] + (kind == '>' || kind == '~'));
    }
    fputs("<tbody>\n", page->file);
    words_free(&words);
}

void page_close_table(const Page *page) {
    fputs("</table></div>\n", page->file);
}

void page_open_measured_cell(const Page *page, const Row *row) {
    fputs("<td class=n>", page->file);
    if (row && *row->reason)
        markup_write(page->file, "<a class=doubt href=\"#warnings\" title=\"%s\">!</a> ", row->reason);
}

void page_time_cell(const Page *page, const Row *row) {
    page_open_measured_cell(page, row);
    fputs(row && isfinite(row->median_ns) ? label_time(row->median_ns).text : "", page->file);
}

void page_ratio(const Page *page, Ratio ratio, bool is_judged) {
    Label label = ratio_label(ratio);
    char *margin = strchr(label.text, ' ');
    if (margin)
        *margin++ = '\0';
    if (*label.text)
        markup_write(page->file, "<span class=%s>%s</span>",
                     !is_judged || ratio.is_tie ? "tie"
                     : ratio.value < 1          ? "loss"
                                                : "win",
                     label.text);
    if (margin)
        markup_write(page->file, " <span class=margin>%s</span>", margin);
}

void page_bar(const Page *page, double share, const Row *row) {
    if (share >= 0)
        fprintf(page->file, "<i class=\"bar %s\"><b style=\"width:%.1f%%\"></b></i>",
                *row->library                   ? "library"
                : row_has_flag(row, FLAG_TUNED) ? "tuned"
                                                : "c0",
                100 * fmin(share, 1));
}

void page_figure(const Page *page, const char *title, const char *detail, const Chart *chart) {
    markup_write(page->file, "<figure><figcaption>%s <small>%s</small></figcaption>", title, detail);
    chart_write(page->file, chart);
    chart_write_legend(page->file, chart);
    fputs("</figure>\n", page->file);
}
