#include "src/cli/commands.h"

#include "backends/threads.h"
#include "base/interrupt.h"
#include "base/suggest.h"
#include "base/terminal.h"
#include "bench/workload.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const Command commands[] = {
    {"devices", FOR_DEVICES, NULL, "each backend's devices and limits; for a missing one, why, and the fix",
     "  gpubench devices\n  gpubench devices --json\n", devices_command},
    {"peak", FOR_PEAK, NULL, "each device's measured ceilings, launch cost and levels of memory",
     "  gpubench peak\n  gpubench peak --backend=cuda --device=all --csv=peak.csv\n", peak_command},
    {"list", FOR_LIST, "[WORKLOAD...]", "workloads, their options, and each variant's idea",
     "  gpubench list\n  gpubench list reduction\n", list_command},
    {"run", FOR_RUN, "WORKLOAD...|all", "measure and check, and print a table",
     "  gpubench run reduction --backend=cuda --shmoo --csv=r.csv\n"
     "  gpubench run reduction --backend=openmp --threads=1,2,4,8 --op=variance\n"
     "  gpubench run wordcount --input=book.txt --pipeline --chunk=16K,1M,16M --trace=t.json\n"
     "  gpubench run matmul --variant=tuned --split=cuda:0,cuda:0+cuda:1\n",
     run_command},
    {"explain", FOR_EXPLAIN, "WORKLOAD...", "what limits each rung, and what changed from the rung below",
     "  gpubench explain reduction --backend=cuda\n  gpubench explain matmul --source=mine.cu "
     "--csv=why.csv\n",
     run_command},
    {"verify", FOR_VERIFY, "[WORKLOAD...]", "check every variant at awkward sizes, without timing",
     "  gpubench verify\n  compute-sanitizer gpubench verify --quick --no-guards --backend=cuda\n",
     verify_command},
    {"new", FOR_NEW, "[WORKLOAD] FILE",
     "write a starting point for your own kernel or workload, in C, CUDA or OpenCL",
     "  gpubench new matmul mine.cu\n  gpubench verify matmul --source=mine.cu --variant=mine\n"
     "  gpubench run matmul --source=mine.cu\n  gpubench new matmul tiles.cu --from=shared\n"
     "  gpubench new stencil.cu && gpubench run stencil.cu --shmoo\n",
     new_command},
    {"tune", FOR_TUNE, "WORKLOAD...|all",
     "find the fastest configurations for this device, or values for your own code",
     "  gpubench tune matmul sort --output=my-card.json\n  gpubench run matmul --tuning=my-card.json\n"
     "  gpubench tune matmul --source=mine.cu --define=TILE=8,16,32\n",
     tune_command},
    {"compile", FOR_COMPILE, "[WORKLOAD...]", "compile the CUDA kernels into the cache; it needs no GPU",
     "  gpubench compile\n  GPUBENCH_CACHE=/shared/kernels gpubench compile fft sort --arch=86,90\n",
     compile_command},
    {"report", FOR_REPORT, "CSV...", "write one self-contained page of results",
     "  gpubench report results/*/*.csv --output=report.html\n"
     "  gpubench report m.csv --where=type=f32 --against=cpu/naive --findings\n"
     "  gpubench report nodes/*.csv --output=fleet.html\n",
     report_command},
    {"trend", FOR_TREND, "CSV...", "each case over time, with its change points; gates the newest run",
     "  gpubench run reduction sort --label=\"$(git describe)\" --csv=nightly/$(date +%F).csv\n"
     "  gpubench trend nightly/*.csv --output=trend.svg\n",
     trend_command},
    {"compare", FOR_COMPARE, "BASE.csv NEW.csv", "the regression gate, on stored results",
     "  gpubench compare baseline.csv new.csv\n  gpubench compare baseline.csv new.csv --threshold='sort=10' "
     "--format=markdown\n"
     "  gpubench compare old.json new.json    # from Google Benchmark or hyperfine\n",
     compare_command},
    {"ab", FOR_AB, "OLD NEW -- RUN-ARGUMENTS", "the regression gate, on two programs run in turn",
     "  gpubench ab main/gpubench branch/gpubench -- reduction sort --backend=openmp\n"
     "  gpubench ab --kind=google main/bench branch/bench -- --benchmark_filter=BM_sort\n",
     ab_command},
    {"export", FOR_EXPORT, "CSV", "print results in another tool's format",
     "  gpubench export r.csv --format=google > r.json\n", export_command},
    {"check", FOR_CHECK, "[CSV...]", "is this node healthy? With files, which nodes of a fleet are not?",
     "  gpubench check --expect-devices=8 --duration=1h --csv=nodes/%h.csv\n"
     "  gpubench check nodes/*.csv --expect-nodes=16 --format=prometheus\n  gpubench check --self-test\n",
     check_command},
    {"table", FOR_TABLE, "CSV...", "print stored results as run's table, or as a pivot",
     "  gpubench table r.csv --where=size=2^24 --against=k0\n"
     "  gpubench table w.csv --rows=backend,threads --columns=pipeline --format=markdown\n"
     "  gpubench table old.csv new.csv --against=file=old.csv --rows=workload --columns=file\n",
     table_command},
    {"plot", FOR_PLOT, "CSV...", "draw results against size, threads, date or host",
     "  gpubench plot r.csv --output=r.svg\n  gpubench plot r.csv --y=of_peak --where=variant=tuned,cub\n"
     "  gpubench plot m.csv --series=backend --against=cpu/naive --output=speedup.svg\n"
     "  gpubench plot nightly/*.csv --x=date --where=variant=tuned\n",
     plot_command},
    {"manual", 0, NULL, "print the man page", "  gpubench manual | man -l -\n", manual_command},
    {"completion", 0, NULL, "print a completion script for bash",
     "  gpubench completion > gpubench.bash && source gpubench.bash\n", completion_command},
    {0},
};

bool stdout_flush(Error *error) {
    static int cause;
    if (fflush(stdout) != 0)
        cause = errno;
    return !ferror(stdout) || terminal_drop_if_unread() ||
           error_set(error, ERROR_SYSTEM, "cannot write to stdout: %s", strerror(cause ? cause : EIO));
}

/* Such an end has no message. */
bool stdout_flush_or_stop(Error *error) {
    return stdout_flush(error) && (!terminal_is_dropped() || error_set(error, ERROR_SYSTEM, "%s", ""));
}

static const Command *find_command(const char *name, Error *error) {
    Words names = {0};
    const Command *command = commands;
    for (; command->name && strcmp(command->name, name) != 0; command++)
        words_add(&names, command->name);
    if (!command->name && workload_find(name))
        error_set(error, ERROR_USAGE, "'%s' is a workload; did you mean 'gpubench run %s'?", name, name);
    words_split(&names, "help --help --version", ' ');
    if (!command->name && suggest_nearest(name, &names))
        error_set(error, ERROR_USAGE, "unknown command '%s'%s", name, suggest_hint(name, &names).text);
    else if (!command->name)
        suggest_fail(error, name, &(Words){names.items, (size_t)(command - commands)},
                     "valid:", "unknown command '%s'", name);
    words_free(&names);
    return command->name ? command : NULL;
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void run(const Command *command, char *const words[], const Ranks *ranks, Error *error) {
    for (char *const *word = words; *word && strcmp(*word, "--") != 0; word++) {
        if (is_help(*word)) {
            help_command(command, words);
            return;
        }
    }
    Arguments arguments = {.ranks = ranks};
    if (arguments_parse(&arguments, command->name, command->bit, words, error) && !command->operands &&
        arguments.operands.count)
        error_set(error, ERROR_USAGE, "'%s' takes only options, not '%s'", command->name,
                  arguments.operands.items[0]);
    if (error_ok(error) && (ranks_is_first(ranks) || (command->bit & (FOR_RUN | FOR_VERIFY | FOR_CHECK))))
        command->run(&arguments, error);
    arguments_free(&arguments);
}

static void on_lost_input(int number) {
    (void)number;
    static const char message[] =
        "gpubench: a streamed input shrank, or could not be read; keep it unchanged during a run\n";
    _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? ERROR_SYSTEM : ERROR_USAGE);
}

void commands_start(void) {
    /* A closed pipe or a file size limit is then a failed write, which leaves time to finish the files. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGBUS, on_lost_input);
    interrupt_start();
    threads_initialise();
    catalogue_start();
}

/* In a log it stays one line, for grep. */
static void print_error(Error *error) {
    text_make_printable(error->text);
    fputs("gpubench: ", stderr);
    if (isatty(STDERR_FILENO))
        terminal_wrap(stderr, error->text, strlen("gpubench: "), 4);
    else
        fprintf(stderr, "%s\n", error->text);
}

int commands_main(char *const words[], const Ranks *ranks) {
    Error error = {0};
    const Command *command;
    if (!words[0]) {
        error_set(&error, ERROR_USAGE, "no command; try 'gpubench run reduction', or see 'gpubench --help'");
    } else if (strcmp(words[0], "--version") == 0) {
        puts("gpubench " GPUBENCH_VERSION);
    } else if (is_help(words[0]) || strcmp(words[0], "help") == 0) {
        if (!words[1])
            help_overview();
        else if ((command = find_command(words[1], &error)))
            help_command(command, words + 2);
    } else if ((command = find_command(words[0], &error))) {
        run(command, words + 1, ranks, &error);
    }
    if ((stdout_flush(&error) && error_ok(&error)) || !ranks_is_first(ranks))
        return 0;
    if (!*error.text && terminal_is_dropped())
        return 128 + SIGPIPE;
    print_error(&error);
    /* A limit that ends a command means that nothing could run. */
    return error.kind == ERROR_LIMIT ? ERROR_SYSTEM : (int)error.kind;
}
