/* What panels and series are called, in any picture. */
#include "src/records/plot/figure.h"

#include <math.h>
#include <string.h>

const char *series_failure(const Series *series) {
    Status worst = STATUS_SKIPPED;
    for (size_t i = 0; i < series->count; i++) {
        Status status = series->points[i].entry->row->status;
        if (status == STATUS_OK)
            return NULL;
        worst = status > worst ? status : worst;
    }
    return status_name(worst);
}

static Text name_ceiling(const Series *series) {
    const Row *first = series->points->entry->row;
    bool level = true;
    for (size_t i = 0; i < series->count; i++)
        level &= fabs(series->points[i].entry->row->ceiling / first->ceiling - 1) < 0.02;
    Text name = {0};
    text_append(&name, "ceiling%s%s", *series->detail ? " for " : "", series->detail);
    if (level)
        text_append(&name, ", %s %s", label_figure(first->ceiling).text, first->unit);
    return name;
}

const char *series_idea(const Panel *panel, const Series *series) {
    /* Once for each variant. */
    bool is_first =
        series == panel->series || series->role == ROLE_CEILING ||
        strcmp(series[-1].points->entry->row->variant, series->points->entry->row->variant) != 0 ||
        strcmp(series[-1].points->entry->row->backend, series->points->entry->row->backend) != 0;
    return is_first && series->role != ROLE_CEILING ? catalogue_rung(series->points->entry->row).idea : "";
}

Text series_name(const Panel *panel, const Series *series, bool has_idea) {
    if (series->role == ROLE_CEILING)
        return name_ceiling(series);
    Text name = {0};
    text_append(&name, "%s%s", series->lead, series->role == ROLE_LIBRARY ? " (library)" : "");
    if (*series->detail)
        text_append_item(&name, ", ", series->detail);
    if (panel->x.field && series_failure(series))
        text_append(&name, ": %s", series_failure(series));
    else if (has_idea && *series_idea(panel, series))
        text_append(&name, ": %s", series_idea(panel, series));
    return name;
}

static bool is_shared(const Panel *panel, const char *field) {
    return words_contain(&panel->naming.shared, field);
}

Text panel_title(const Panel *panel) {
    const Row *row = panel->entries->row;
    Text title = {0};
    text_append(&title, "%s", is_shared(panel, "workload") ? row->workload : "workloads");
    if (is_shared(panel, "backend") && row_is_split(row))
        text_append(&title, ", split over devices");
    else if (is_shared(panel, "backend"))
        text_append(&title, "%s%s", panel->entries->y ? ", " : " on ", row->backend);
    if (is_shared(panel, "device") && *row->device && !row_is_split(row))
        text_append(&title, ": %s", row->device);
    return title;
}

Text panel_subtitle(const Panel *panel) {
    Text subtitle = {0};
    for (size_t i = 0; i < panel->naming.shared.count; i++)
        if (!words_list_has("workload backend device", panel->naming.shared.items[i]))
            naming_append_field(&subtitle, panel->entries, panel->naming.shared.items[i], ", ");
    return subtitle;
}
