/* gpubench tune */
#include "src/cli/tune.h"

#include "base/memory.h"
#include "base/system.h"
#include "src/cli/commands.h"
#include "src/cli/files.h"
#include "src/cli/sources.h"

#include <sys/stat.h>
#include <time.h>

static const double DEFAULT_BUDGET_NS = 120e9;

static volatile sig_atomic_t caught;
static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

static void end_by(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

/* Asking again ends the program at once. Some senders, such as timeout(1), always send two together. */
static void on_signal(int number) {
    static time_t first;
    time_t now = time(NULL);
    if (caught && now > first + 1)
        end_by(number);
    first = caught ? first : now;
    caught = number;
}

void tune_catch_signals(void) {
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (signal(ending_signals[i], on_signal) == SIG_IGN) /* as under nohup */
            signal(ending_signals[i], SIG_IGN);
}

void tune_show_progress(Session *session, const char *activity) {
    Label time = label_printf("%.0f/%.0f s", (system_now_ns() - session->start_ns) / 1e9,
                              (session->tuner.deadline_ns - session->start_ns) / 1e9);
    progress_show_text(&session->progress, time.text, activity);
}

void tune_save(Session *session, const TuningEntry *draft) {
    if (session->output && error_ok(session->error) &&
        !tuning_write(session->output, &session->table, draft, session->error))
        session->tuner.deadline_ns = 0;
    session->saved_ns = system_now_ns();
}

/* A table is added to, so anything else that is there would be lost. */
static void read_earlier_table(Session *session) {
    struct stat status;
    Error why = {0};
    bool is_there = session->output && error_ok(session->error) && stat(session->output, &status) == 0;
    if (is_there && !S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode))
        error_set(session->error, ERROR_USAGE,
                  "the table is rewritten as it grows, so --output must be a file");
    else if (is_there && status.st_size && !tuning_read(session->output, &session->table, &why))
        error_set(session->error, ERROR_USAGE,
                  "--output adds to a table; remove the file, or choose another name (%s)", why.text);
}

void tune_command(const Arguments *arguments, Error *error) {
    double budget_ns = DEFAULT_BUDGET_NS, now = system_now_ns();
    arguments_seconds(arguments, "budget", &budget_ns, error);
    Session session = {arguments,
                       arguments_value(arguments, "output"),
                       .tuner = {{0}, now + budget_ns, &caught},
                       progress_start(&(CaseList){0}, arguments_value(arguments, "progress")),
                       now,
                       now,
                       .error = error};
    bool is_users = arguments_value(arguments, "source") || arguments_value(arguments, "define");
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_users |= sources_is_file(arguments->operands.items[i]);
    if (!arguments->operands.count)
        error_set(error, ERROR_USAGE, "name a workload from 'gpubench list', or all");
    if (budget_ns <= 0)
        error_set(error, ERROR_USAGE, "--budget must be above 0");
    if (!session.output && !is_users && !arguments_value(arguments, "dry-run"))
        error_set(error, ERROR_USAGE, "name the table to write, like --output=my-card.json");
    if (!is_users && (arguments_value(arguments, "max-time") || arguments_value(arguments, "timeout")))
        error_set(error, ERROR_USAGE,
                  "--max-time and --timeout are for your own code; --budget limits the rest");
    if (arguments->ranks)
        error_set(error, ERROR_USAGE, "tune runs in one process; use gpubench, without MPI");
    Files files = {0};
    files_add_inputs(&files, arguments_values(arguments, "source"), error);
    files_add_output(&files, "output", session.output, error);
    read_earlier_table(&session);
    if (error_ok(error))
        (is_users ? tune_source : tune_configurations)(&session);
    if (session.wrong)
        error_set(error, ERROR_WRONG, "%zu candidate%s gave a wrong answer, and will not be chosen",
                  session.wrong, plural(session.wrong));
    tuning_free(&session.table);
    files_release(&files);
    if (caught && stdout_flush(error) && error->kind != ERROR_SYSTEM) {
        fputs("gpubench: interrupted; what was measured is kept\n", stderr);
        end_by(caught);
    }
}
