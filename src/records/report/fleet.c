/* The node check's files as a page: every node, worst first. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PROBLEMS = 300, MOST_DETAILED = 64, MOST_NAMED = 5, MOST_SPREADS = 100 };

typedef struct Node {
    const FleetSubject *subjects;
    size_t count;
    Grade grade;
    size_t faults; /* findings of that grade */
    bool is_wrong; /* it gave a wrong answer, which is worse than any slowness */
} Node;

static int by_gravity(const void *left, const void *right) {
    const Node *a = left, *b = right;
    if (a->grade != b->grade)
        return a->grade > b->grade ? -1 : 1;
    if (a->is_wrong != b->is_wrong)
        return a->is_wrong ? -1 : 1;
    if (a->grade >= GRADE_WARN && a->faults != b->faults)
        return a->faults > b->faults ? -1 : 1;
    return (a->subjects > b->subjects) - (a->subjects < b->subjects);
}

/* The worst first. There is at least one. */
static Node *find_nodes(Fleet fleet, size_t *count) {
    Node *nodes = memory_new(fleet.count, sizeof *nodes);
    *count = 0;
    for (const FleetSubject *subject = fleet.subjects; subject < fleet.subjects + fleet.count; subject++) {
        if (!*count || strcmp(subject[-1].row->host, subject->row->host) != 0)
            nodes[(*count)++] = (Node){subject};
        Node *node = &nodes[*count - 1];
        node->count++;
        node->faults = subject->grade > node->grade ? 0 : node->faults;
        node->grade = subject->grade > node->grade ? subject->grade : node->grade;
        for (const FleetFinding *finding = subject->findings; finding < subject->findings + subject->count;
             finding++) {
            node->faults += finding->grade == node->grade;
            node->is_wrong |= finding->row && finding->row->status == STATUS_WRONG;
        }
    }
    qsort(nodes, *count, sizeof *nodes, by_gravity);
    return nodes;
}

static Label device_label(const FleetSubject *subject) {
    return subject->is_node ? (Label){""} : page_device_label(subject->row);
}

static Label measured_label(const Row *row) {
    return !row || row->status != STATUS_OK || isnan(row->rate)
               ? (Label){""}
               : label_printf("%s %.20s",
                              row->rate == floor(row->rate) ? label_printf("%.0f", row->rate).text
                                                            : label_figure(row->rate).text,
                              row->device_index >= 0 ? row->unit : "");
}

static void write_finding(const Page *page, const FleetSubject *subject, const FleetFinding *finding,
                          bool shows_host) {
    markup_write(page->file, finding->grade ? "<tr><td><b class=\"tag %s\">%s</b>" : "<tr><td>",
                 grade_name(finding->grade), grade_name(finding->grade));
    markup_write(page->file, "<td><strong>%s</strong> %s <code>%s</code> <small>%s</small><td class=n>%s\n",
                 shows_host ? subject->row->host : "", shows_host ? device_label(subject).text : "",
                 finding->row ? finding->row->variant : "evidence", finding->reason,
                 measured_label(finding->row).text);
}

static void write_problems(const Page *page, const Node nodes[], size_t count) {
    size_t problems = 0;
    for (const Node *node = nodes; node < nodes + count && node->grade >= GRADE_WARN; node++) {
        for (Grade grade = GRADE_FAIL; grade >= GRADE_WARN; grade--) {
            for (const FleetSubject *subject = node->subjects; subject < node->subjects + node->count;
                 subject++) {
                for (size_t i = 0; i < subject->count; i++) {
                    if (subject->findings[i].grade != grade)
                        continue;
                    if (!problems++) {
                        fputs("<h3>What to look at</h3>\n", page->file);
                        page_open_table(page, "problems", "|node, device and test|>measured");
                    }
                    if (problems <= MOST_PROBLEMS)
                        write_finding(page, subject, &subject->findings[i], true);
                }
            }
        }
    }
    if (problems)
        page_close_table(page);
    if (problems > MOST_PROBLEMS)
        fprintf(page->file, "<p>And %zu more; <code>gpubench check</code> lists them all.\n",
                problems - MOST_PROBLEMS);
}

static bool has_rate(const Row *row) {
    return row->status == STATUS_OK && row->rate > 0 && row->device_index >= 0 && !row_is_timeline(row);
}

static int by_rate(const void *left, const void *right) {
    double a = ((const Entry *)left)->row->rate, b = ((const Entry *)right)->row->rate;
    return (a > b) - (a < b);
}

static void write_spread(const Page *page, RowGroup test) {
    qsort(test.entries, test.count, sizeof(Entry), by_rate);
    const Row *lowest = test.entries->row, *median = test.entries[test.count / 2].row;
    double share = lowest->rate / median->rate;
    markup_write(page->file, "<tr><td><code>%s</code>", lowest->variant);
    if (share < 1)
        markup_write(page->file, " <small>lowest on %s %s</small>", lowest->host,
                     page_device_label(lowest).text);
    markup_write(page->file, "<td class=n>%s<td class=\"n wide\">%s<td class=n>%s ",
                 measured_label(median).text, measured_label(test.entries[test.count - 1].row).text,
                 label_printf("%.0f%%", 100 * share).text);
    page_bar(page, share, lowest);
    fputc('\n', page->file);
}

/* How far the devices of each model are apart in each test. */
static void write_spreads(const Page *page) {
    RowGroup rows = rows_keep(page->checks, has_rate);
    Grouping models = grouping_by(rows.entries, rows.count, "backend device");
    for (const RowGroup *model = models.groups; model < models.groups + size_min(models.count, MOST_SPREADS);
         model++) {
        Grouping tests = grouping_by(model->entries, model->count, "variant params unit"),
                 devices = grouping_by(model->entries, model->count, FIELDS_OF_DEVICE);
        if (devices.count > 1) {
            markup_write(page->file, "<h3>%s <small>%s devices under %s</small></h3>\n",
                         model->entries->row->device, label_printf("%zu", devices.count).text,
                         model->entries->row->backend);
            page_open_table(page, "", "test|>median|~highest|>lowest, of the median");
            for (size_t i = 0; i < size_min(tests.count, MOST_SPREADS); i++)
                write_spread(page, tests.groups[i]);
            page_close_table(page);
        }
        grouping_free(&tests);
        grouping_free(&devices);
    }
    grouping_free(&models);
    free(rows.entries);
}

static void write_node(const Page *page, const Node *node, size_t number, bool is_open) {
    fprintf(page->file, "<details%s><summary id=node-%zu>", is_open ? " open" : "", number);
    markup_write(page->file, "<b class=\"tag %s\">%s</b> %s <small>%s</small></summary>\n",
                 grade_name(node->grade), node->grade ? grade_name(node->grade) : "not judged",
                 node->subjects->row->host, node->subjects->row->date);
    page_open_table(page, "problems", "|test|>measured");
    for (const FleetSubject *subject = node->subjects; subject < node->subjects + node->count; subject++) {
        if (!subject->is_node)
            markup_write(page->file, "<tr><td colspan=3><strong>%s %s</strong> <small>%s%s%s</small>\n",
                         device_label(subject).text, subject->row->device, subject->row->driver,
                         *subject->row->device_id ? ", " : "", subject->row->device_id);
        for (size_t i = 0; i < subject->count; i++)
            write_finding(page, subject, &subject->findings[i], false);
    }
    page_close_table(page);
    fputs("</details>\n", page->file);
}

void fleet_write(const Page *page) {
    if (!page->request->fleet.count)
        return;
    size_t count;
    Node *nodes = find_nodes(page->request->fleet, &count);
    size_t detailed = size_min(count, MOST_DETAILED);
    fputs("<div class=nodes>", page->file);
    for (size_t i = 0; i < count && count > 1; i++) {
        const char *grade = grade_name(nodes[i].grade);
        markup_write(page->file, "<a class=\"tag %s\" title=\"%s\"", grade, grade);
        if (i < detailed)
            fprintf(page->file, " href=\"#node-%zu\"", i);
        markup_write(page->file, ">%s</a>", nodes[i].subjects->row->host);
    }
    fputs("</div>\n", page->file);
    write_problems(page, nodes, count);
    burn_in_write(page);
    write_spreads(page);
    fputs("<h3>Every test</h3>\n", page->file);
    for (size_t i = 0; i < detailed; i++)
        write_node(page, &nodes[i], i, count == 1);
    if (detailed < count)
        fprintf(page->file, "<p>And %zu more node%s; <code>--where=host=NAME</code> shows one.\n",
                count - detailed, plural(count - detailed));
    free(nodes);
}

static void remark_on(Remarks *remarks, const Node nodes[], size_t count, Grade grade) {
    static const char *const verbs[][2] = {{"has nothing to be judged by", "have nothing to be judged by"},
                                           {"passes", "pass"},
                                           {"has a warning", "have warnings"},
                                           {"fails", "fail"}};
    Text names = {0};
    size_t own = 0, devices = 0;
    for (const Node *node = nodes; node < nodes + count; node++) {
        if (node->grade == grade && own++ < MOST_NAMED)
            text_append_item(&names, ", ", node->subjects->row->host);
        for (size_t i = 0; i < node->count && node->grade == grade; i++)
            devices += !node->subjects[i].is_node;
    }
    if (own) {
        Text *text = remarks_add(remarks, grade, NULL);
        text_append(text, "%zu of %zu node%s %s", own, count, plural(count), verbs[grade][own > 1]);
        if (grade == GRADE_PASS)
            text_append(text, ", with %zu device%s.", devices, plural(devices));
        else
            text_append(text, ": %s%s.", text_string(&names), own > MOST_NAMED ? " and others" : "");
    }
    text_free(&names);
}

void fleet_remark(const Page *page, Remarks *remarks) {
    Fleet fleet = page->request->fleet;
    if (fleet.of_count >= GRADE_WARN)
        text_append(remarks_add(remarks, fleet.of_count, NULL), "The fleet has %s.", fleet.count_reason);
    if (!fleet.count)
        return;
    size_t count;
    Node *nodes = find_nodes(fleet, &count);
    for (int grade = GRADE_FAIL; grade >= GRADE_NONE; grade--)
        remark_on(remarks, nodes, count, (Grade)grade);
    free(nodes);
}
