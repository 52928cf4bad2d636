#include "src/records/plot/plot.h"

#include "base/file.h"
#include "base/process.h"
#include "base/terminal.h"
#include "src/records/plot/script.h"
#include "src/records/plot/timeline.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_COLUMNS = 100, FEWEST_COLUMNS = 60, MOST_COLUMNS = 140 };

static bool check_output(const PlotRequest *request, const char **format, Error *error) {
    static const char *const extensions[] = {".svg", ".png", ".pdf"};
    *format = request->output ? NULL : "text";
    if (!request->output)
        return true;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (file_has_extension(request->output, extensions[i]))
            *format = extensions[i] + 1;
    if (!*format)
        return error_set(error, ERROR_USAGE, "--output '%s' must end in .svg, .png or .pdf", request->output);
    for (size_t i = 0; i < request->files.count; i++)
        if (file_same(request->output, request->files.items[i]))
            return error_set(error, ERROR_USAGE, "--output '%s' is also an input; choose another name",
                             request->output);
    return file_check_writable(request->output, error);
}

static int text_columns(void) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return DEFAULT_COLUMNS;
    return (int)size_min(size_max(size.ws_col - 1u, FEWEST_COLUMNS), MOST_COLUMNS);
}

static bool run_gnuplot(const Text *script, ProcessResult *result, Error *error) {
    /* Without the user's start-up file, which could change the output or print into it. */
    static const char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    Error cause = {0};
    if (!process_run(arguments, script->data, result, &cause))
        return error_set(
            error, ERROR_SYSTEM, "%s",
            cause.kind == ERROR_LIMIT
                ? "plots need gnuplot, which is not on the PATH; install it with 'sudo apt install "
                  "gnuplot-nox' (Debian, Ubuntu) or 'sudo dnf install gnuplot' (Fedora)"
                : cause.text);
    return (result->status == 0 && result->output.length) ||
           error_set(error, ERROR_SYSTEM,
                     "gnuplot failed with status %d (%s); plots need version 5.4 or later, with cairo for "
                     "PNG and PDF",
                     result->status, text_last_line(&result->errors));
}

static bool write_picture(FILE *file, const void *context, Error *error) {
    const Text *picture = context;
    return (fwrite(picture->data, 1, picture->length, file) == picture->length && fflush(file) == 0) ||
           (file == stdout && terminal_drop_if_unread()) ||
           error_set(error, ERROR_SYSTEM, "cannot write the plot: %s", strerror(errno));
}

/* gnuplot pads each line of text to the full width, and ends each chart with a form feed. */
static bool print_picture(Text *picture, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < picture->length; i++) {
        char next = picture->data[i] == '\f' ? '\n' : picture->data[i];
        while (next == '\n' && kept && picture->data[kept - 1] == ' ')
            kept--;
        picture->data[kept++] = next;
    }
    picture->length = kept;
    return write_picture(stdout, picture, error);
}

/* And frees the script. */
static bool draw_script(Text *script, const char *output, Error *error) {
    ProcessResult result;
    bool drawn = run_gnuplot(script, &result, error) &&
                 (output ? file_write_atomic(output, write_picture, &result.output, error)
                         : print_picture(&result.output, error));
    process_result_free(&result);
    text_free(script);
    return drawn;
}

static bool draw_timeline(const FilteredRows *filtered, const char *format, const PlotRequest *request,
                          Error *error) {
    Text script = {0};
    return timeline_write_script(filtered, request->title, format, text_columns(), &script, error) &&
           draw_script(&script, request->output, error);
}

/* A terminal's legend has no room for them. */
static void print_ideas(const Figure *figure) {
    Words lines = {0};
    for (const Panel *panel = figure->panels; panel < figure->panels + figure->count; panel++) {
        for (const Series *series = panel->series; series < panel->series + panel->series_count; series++) {
            Text line = {0};
            text_append(&line, "%s: %s", series->points->entry->row->variant, series_idea(panel, series));
            if (*series_idea(panel, series))
                words_intern(&lines, line.data);
            text_free(&line);
        }
    }
    for (size_t i = 0; i < lines.count; i++)
        terminal_print(4, "%s", lines.items[i]);
    words_free(&lines);
}

static bool draw_figure(const Figure *figure, const char *format, const char *output, Error *error) {
    Text script = script_write(figure, format, text_columns());
    bool drawn = draw_script(&script, output, error);
    if (drawn && !output && figure->request->has_ideas)
        print_ideas(figure);
    return drawn;
}

bool plot_draw(const PlotRequest *request, Error *error) {
    const char *format;
    FilteredRows filtered = {0};
    Figure figure = {0};
    bool drawn = check_output(request, &format, error) &&
                 filtered_rows_load(&request->files, &request->where, &filtered, error) &&
                 filtered_rows_check_limit(&filtered, error);
    if (drawn && !request->x && !request->y && !request->against && !request->series &&
        timeline_is_all_to_draw(&filtered))
        drawn = draw_timeline(&filtered, format, request, error);
    else if (drawn)
        drawn = figure_build(&filtered, request, &figure, error) &&
                draw_figure(&figure, format, request->output, error);
    figure_free(&figure);
    filtered_rows_free(&filtered);
    return drawn;
}
