/* gpubench ab: the gate on two programs. Each round is a fresh process of each, in random order, so that
 * drift and a process's luck fall on both alike. */
#include "src/cli/commands.h"

#include "backends/threads.h"
#include "base/process.h"
#include "base/random.h"
#include "base/system.h"
#include "src/cli/ab_kinds.h"
#include "src/cli/files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each look at the results is a chance of a false alarm, so there are few, with half as many rounds again
 * each time. */
enum { FIRST_ROUNDS = 5, MOST_FIRST_ROUNDS = 1000, LOOKS = 8 };

static const double DEFAULT_BUDGET_NS = 60e9;

typedef struct Side {
    Program program;
    Results results;
    Writer *writer;
    size_t saved; /* how many of the results it has had */
} Side;

typedef struct Duel {
    Side sides[2];
    const ProgramKind *kind;
    Words options; /* of each run */
    Text only;     /* the option that narrows it to unsettled cases, or empty */
    int rounds;
    double round_ns; /* what the last one took */
} Duel;

static void run_side(const Duel *duel, Side *side, Error *error) {
    Words command = {0};
    words_add(&command, side->program.path);
    for (size_t i = 0; i < duel->options.count; i++)
        words_add(&command, duel->options.items[i]);
    if (duel->only.length)
        words_add(&command, duel->only.data);
    Results rows = {0};
    duel->kind->run(&side->program, &command, &rows, error);
    for (size_t i = 0; i < rows.count && error_ok(error); i++)
        results_add(&side->results, &rows.rows[i]);
    results_free(&rows);
    words_free(&command);
}

static void run_round(Duel *duel, Error *error) {
    double start = system_now_ns();
    uint64_t first = random_mix((uint64_t)start) >> 63;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "round %d%s\r", duel->rounds + 1,
                duel->only.length ? ", of the unsettled cases" : "");
    /* NEW is blamed only if OLD can run, whichever of them went first. */
    Error of_new = {0};
    for (uint64_t turn = 0; turn < 2 && error_ok(error); turn++)
        run_side(duel, &duel->sides[first ^ turn], first ^ turn ? &of_new : error);
    if (!error_ok(&of_new))
        error_set(error, of_new.kind, "%s", of_new.text);
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
    /* Only whole rounds are saved, so a program that cannot run replaces neither file. */
    for (Side *side = duel->sides; side < duel->sides + 2; side++)
        while (side->writer && side->saved < side->results.count && error_ok(error))
            writer_add(side->writer, &side->results.rows[side->saved++], error);
    duel->rounds++;
    duel->round_ns = system_now_ns() - start;
}

/* Returns false if no case wants more rounds. */
static bool narrow(Duel *duel, const Comparison *comparison) {
    bool any = false;
    for (size_t i = 0; i < comparison->count; i++)
        any |= comparison->changes[i].wants_rounds;
    text_free(&duel->only);
    if (any && duel->kind->narrow)
        duel->only = duel->kind->narrow(comparison);
    return any;
}

static bool fight(Duel *duel, const Rules *rules, int wanted, double budget_ns, Comparison *comparison,
                  Error *error) {
    double deadline = system_now_ns() + budget_ns;
    for (int look = 0; look < LOOKS; look++, wanted += (wanted + 1) / 2) {
        int before = duel->rounds;
        while (duel->rounds < wanted && error_ok(error) &&
               (look == 0 || system_now_ns() + duel->round_ns < deadline))
            run_round(duel, error);
        if (!error_ok(error) || duel->rounds == before)
            break;
        comparison_free(comparison);
        if (!gate_compare(&duel->sides[0].results, &duel->sides[1].results, rules, comparison, error) ||
            !narrow(duel, comparison))
            break;
    }
    return error_ok(error);
}

/* The programs may have options that this one lacks, so their arguments are searched, not parsed. */
static void add_run_inputs(Files *files, const Words *words, const char *option, Error *error) {
    size_t length = strlen(option);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *path = strncmp(word, option, length) == 0 && word[length] == '=' ? word + length + 1
                           : i && strcmp(words->items[i - 1], option) == 0           ? word
                                                                                     : NULL;
        struct stat status;
        if (path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
                     (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))))
            error_set(error, ERROR_USAGE, "ab runs each program many times, so %s must be a file", option);
        files_add_input(files, path, error);
    }
}

static void open_writers(const Arguments *arguments, Duel *duel, Error *error) {
    static const char *const names[] = {"save-old", "save-new"};
    Files files = {0};
    add_run_inputs(&files, &duel->options, "--input", error);
    add_run_inputs(&files, &duel->options, "--source", error);
    for (int i = 0; i < 2; i++) {
        Text program = process_find(duel->sides[i].program.path);
        files_add_input(&files, program.data, error);
        files_add_input(&files, duel->sides[i].program.path, error);
        text_free(&program);
    }
    for (int i = 0; i < 2; i++) {
        const char *path = arguments_value(arguments, names[i]);
        if (path && strcmp(path, "-") == 0)
            error_set(error, ERROR_USAGE, "--%s takes a file, not stdout", names[i]);
        duel->sides[i].writer = files_open_writer(&files, names[i], path, error);
    }
    files_release(&files);
}

void ab_command(const Arguments *arguments, Error *error) {
    const Words *operands = &arguments->operands;
    const ProgramKind *kind = program_kind_find(arguments_value(arguments, "kind"), operands, error);
    if (operands->count < 2u + kind->needs_arguments || (arguments->dashes && arguments->dashes != 2)) {
        if (kind->needs_arguments)
            error_set(error, ERROR_USAGE,
                      "name two programs and what to run: gpubench ab OLD NEW -- reduction --backend=cpu");
        else
            error_set(error, ERROR_USAGE, "name two programs: gpubench ab --kind=%s OLD NEW [-- ARGUMENTS]",
                      kind->name);
        return;
    }
    GateFormat format;
    Rules rules = compare_read_rules(arguments, &format, error);
    rules.is_paired = true;
    rules.looks = LOOKS;
    double budget_ns = DEFAULT_BUDGET_NS;
    arguments_seconds(arguments, "budget", &budget_ns, error);
    int rounds = arguments_count(arguments, "rounds", 2, MOST_FIRST_ROUNDS, FIRST_ROUNDS, error);
    Duel duel = {{{{"OLD", operands->items[0], operands->items[1]}},
                  {{"NEW", operands->items[1], operands->items[1], .is_new = true}}},
                 kind};
    double limit_ns = kind->usual_limit_ns;
    arguments_seconds(arguments, "timeout", &limit_ns, error);
    duel.sides[0].program.limit_ns = duel.sides[1].program.limit_ns = limit_ns;
    threads_hand_on();
    kind->choose_arguments(operands->items + 2, operands->count - 2, &duel.options, error);
    open_writers(arguments, &duel, error);
    Comparison comparison = {0};
    if (error_ok(error) && fight(&duel, &rules, rounds, budget_ns, &comparison, error)) {
        gate_print(&comparison, format, stdout);
        if (stdout_flush(error))
            gate_conclude(&comparison, error);
    }
    comparison_free(&comparison);
    for (int i = 0; i < 2; i++) {
        writer_close(duel.sides[i].writer, error);
        results_free(&duel.sides[i].results);
    }
    words_free(&duel.options);
    text_free(&duel.only);
}
