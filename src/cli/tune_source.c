/* `tune` on a user's own code. Each combination of --define is a `gpubench run` of its own, so one that does
 * not compile, crashes or hangs costs only its place. */
#include "src/cli/tune.h"

#include "base/memory.h"
#include "base/process.h"
#include "base/random.h"
#include "base/system.h"
#include "src/cli/defines.h"
#include "src/cli/sources.h"
#include "src/records/params.h"
#include "src/records/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FINALISTS = 3, FINAL_HEATS = 3 };

/* A finalist is within this ratio of the best, and first heats end at this part of the budget. */
static const double CLOSE = 1.3, FIRST_HEATS_PART = 0.7;

/* A combination, with one --block, in one contest. */
typedef struct Runner {
    size_t combination;
    int block; /* 0 without --block */
    double times[1 + FINAL_HEATS];
    size_t time_count;
} Runner;

/* The rows that differ only in their defines and block. */
typedef struct Contest {
    size_t row; /* the first, in Sweep.rows */
    Runner *runners;
    size_t runner_count;
} Contest;

typedef struct Sweep {
    Session *session;
    Words combinations;
    Words rejected; /* as describe_runner names them */
    Words notes;    /* of rejections and skips */
    Words keys;     /* of the contests */
    Contest *contests;
    size_t contest_count;
    Results rows;
    bool has_rows;
    Error refusal; /* of the first combination that gave no rows */
    Text log;      /* and what it printed before that */
} Sweep;

/* As options of `run`. */
static Text describe_runner(const Sweep *sweep, size_t combination, int block) {
    Text name = {0};
    Words pairs = {0};
    words_split(&pairs, sweep->combinations.items[combination], ' ');
    text_append(&name, "%s", "");
    for (size_t i = 0; i < pairs.count && *pairs.items[i]; i++)
        text_append(&name, "%s--define=%s", i ? " " : "", pairs.items[i]);
    if (block)
        text_append(&name, "%s--block=%d", name.length ? " " : "", block);
    if (!name.length)
        text_append(&name, "the file as it is");
    words_free(&pairs);
    return name;
}

static void add_option(Words *command, const char *name, const char *value) {
    Text word = {0};
    text_append(&word, "--%s%s%s", name, *value ? "=" : "", value);
    words_add(command, word.data);
    text_free(&word);
}

static void make_command(const Sweep *sweep, size_t combination, const char *program, Words *command) {
    const Session *session = sweep->session;
    const Arguments *arguments = session->arguments;
    Words own = {0}, pairs = {0};
    words_split(&own, "output,budget,define,progress", ',');
    words_add(command, program);
    words_split(command, "run --csv=- --rounds=1 --no-ceilings", ' ');
    for (const Given *given = arguments->given; given < arguments->given + arguments->count; given++)
        for (size_t i = 0; i < given->values.count && !words_contain(&own, given->name); i++)
            add_option(command, given->name, given->values.items[i]);
    words_split(&pairs, sweep->combinations.items[combination], ' ');
    for (size_t i = 0; i < pairs.count && *pairs.items[i]; i++)
        add_option(command, "define", pairs.items[i]);
    const Words *sources = arguments_values(arguments, "source");
    const char *name = arguments_value(arguments, "name");
    for (size_t i = 0; sources && i < sources->count && !arguments_value(arguments, "variant"); i++)
        add_option(command, "variant", name ? name : sources_name_of(sources->items[i]).text);
    double seconds = (session->tuner.deadline_ns - session->start_ns) / 1e9;
    double heats = (double)sweep->combinations.count + MOST_FINALISTS * FINAL_HEATS;
    if (!arguments_value(arguments, "max-time"))
        add_option(command, "max-time", label_printf("%.3f", fmin(fmax(seconds / heats / 2, 0.2), 5)).text);
    if (!arguments_value(arguments, "timeout"))
        add_option(command, "timeout", label_printf("%.0f", fmin(fmax(seconds / 4, 10), 60)).text);
    words_add(command, "--");
    for (size_t i = 0; i < arguments->operands.count; i++)
        words_add(command, arguments->operands.items[i]);
    words_free(&own);
    words_free(&pairs);
}

/* Says what the row was measured on, apart from its defines and block. */
static Text describe_contest(const Row *row) {
    Text key = {0};
    text_append(&key, "%s %s %s at %s on %s:%.0f", row->workload, row->variant, row->type,
                row_size_label(row).text, row->backend, row->device_index);
    for (const char *pair = row->params; *pair; pair = params_next(pair))
        if (!isupper((unsigned char)*pair))
            text_append(&key, ", %.*s", (int)strcspn(pair, " "), pair);
    if (row->threads > 0)
        text_append(&key, ", threads=%.0f", row->threads);
    text_append(&key, ", %s cache", row->cache);
    return key;
}

static void reject(Sweep *sweep, size_t combination, int block, const char *what, const char *why) {
    Text name = describe_runner(sweep, combination, block), note = {0};
    if (!words_contain(&sweep->rejected, name.data)) {
        text_append(&note, "rejected %s, which %s: %.*s", name.data, what, (int)strcspn(why, "\n"), why);
        text_make_printable(note.data);
        words_add(&sweep->notes, note.data);
    }
    words_intern(&sweep->rejected, name.data);
    text_free(&name);
    text_free(&note);
}

static void add_row(Sweep *sweep, size_t combination, const Row *row) {
    int block = row->block > 0 ? (int)row->block : 0;
    Label size = row_size_label(row);
    sweep->has_rows = true;
    if (row->status == STATUS_SKIPPED) {
        Text name = describe_runner(sweep, combination, block), note = {0};
        text_append(&note, "skipped %s at size %s: %s", name.data, size.text, row->reason);
        words_intern(&sweep->notes, note.data);
        text_free(&note);
        text_free(&name);
        return;
    }
    if (row->status != STATUS_OK) {
        size_t before = sweep->rejected.count;
        reject(sweep, combination, block,
               label_printf("%s at size %s", row->status == STATUS_WRONG ? "was wrong" : "did not run",
                            size.text)
                   .text,
               row->reason);
        sweep->session->wrong += row->status == STATUS_WRONG && sweep->rejected.count > before;
        return;
    }
    Text key = describe_contest(row);
    size_t place = words_intern(&sweep->keys, key.data);
    text_free(&key);
    if (place == sweep->contest_count) {
        *MEMORY_APPEND(sweep->contests, sweep->contest_count) = (Contest){sweep->rows.count};
        results_add(&sweep->rows, row);
    }
    Contest *contest = &sweep->contests[place];
    size_t i = 0;
    while (i < contest->runner_count &&
           (contest->runners[i].combination != combination || contest->runners[i].block != block))
        i++;
    if (i == contest->runner_count)
        *MEMORY_APPEND(contest->runners, contest->runner_count) = (Runner){combination, block};
    Runner *runner = &contest->runners[i];
    if (runner->time_count < COUNT_OF(runner->times))
        runner->times[runner->time_count++] = row->median_ns;
}

/* The last line is the program's complaint, after its name, and a compiler's messages come before it. */
static void note_refusal(Sweep *sweep, size_t combination, ProcessResult *result) {
    const char *line = text_last_line(&result->errors), *colon = strstr(line, ": "),
               *why = colon ? colon + 2 : line;
    reject(sweep, combination, 0, "could not be run", why);
    if (error_ok(&sweep->refusal) && result->errors.length)
        text_append_bytes(&sweep->log, result->errors.data, (size_t)(line - result->errors.data));
    error_set(&sweep->refusal, result->status == ERROR_USAGE ? ERROR_USAGE : ERROR_SYSTEM, "%s", why);
}

static void run_heat(Sweep *sweep, size_t combination) {
    Text name = describe_runner(sweep, combination, 0);
    tune_show_progress(sweep->session, name.data);
    text_free(&name);
    Words command = {0};
    make_command(sweep, combination, label_printf("/proc/%ld/exe", (long)getpid()).text, &command);
    const char **words = memory_new(command.count + 1, sizeof *words);
    memcpy(words, command.items, command.count * sizeof *words);
    ProcessResult result = {0};
    Results rows = {0};
    if (process_run(words, "", &result, sweep->session->error) &&
        reader_parse("its rows", (Bytes){(unsigned char *)text_string(&result.output), result.output.length},
                     &rows, &(Error){0})) {
        for (size_t i = 0; i < rows.count; i++)
            if (*rows.rows[i].source)
                add_row(sweep, combination, &rows.rows[i]);
    } else if (error_ok(sweep->session->error) && !*sweep->session->tuner.is_interrupted) {
        note_refusal(sweep, combination, &result);
    }
    results_free(&rows);
    process_result_free(&result);
    free(words);
    words_free(&command);
}

static bool is_over(const Sweep *sweep, double part) {
    const Session *session = sweep->session;
    return *session->tuner.is_interrupted || !error_ok(session->error) ||
           system_now_ns() - session->start_ns > part * (session->tuner.deadline_ns - session->start_ns);
}

/* The first values come first, and the rest in a shuffled order, so that a short budget samples them all
 * alike. Gives how many were tried. */
static size_t run_first_heats(Sweep *sweep) {
    size_t count = sweep->combinations.count, done = 0, *order = memory_new(count, sizeof *order);
    for (size_t i = 1; i < count; i++) {
        size_t other = 1 + random_bits(DEFAULT_SEED, i) % i;
        order[i] = order[other];
        order[other] = i;
    }
    while (done < count && !is_over(sweep, done ? FIRST_HEATS_PART : INFINITY))
        run_heat(sweep, order[done++]);
    free(order);
    return done;
}

/* The median of its final heats, or else its first; infinite if it was rejected. */
static double time_of(const Sweep *sweep, const Runner *runner) {
    Text name = describe_runner(sweep, runner->combination, runner->block),
         whole = describe_runner(sweep, runner->combination, 0);
    bool is_rejected =
        words_contain(&sweep->rejected, name.data) || words_contain(&sweep->rejected, whole.data);
    text_free(&name);
    text_free(&whole);
    Runner copy = *runner;
    size_t first = copy.time_count > 1;
    return is_rejected ? INFINITY : statistics_summarise(copy.times + first, copy.time_count - first).median;
}

/* Fills `best` with the fastest runners, and gives their number. The first is one that was timed again,
 * if any was. */
static size_t rank_runners(const Sweep *sweep, const Contest *contest, const Runner *best[MOST_FINALISTS]) {
    size_t count = 0;
    for (const Runner *runner = contest->runners; runner < contest->runners + contest->runner_count;
         runner++) {
        const Runner *moving = isfinite(time_of(sweep, runner)) ? runner : NULL;
        for (size_t i = 0; moving && i < count; i++) {
            int surer = i ? 0 : (moving->time_count > 1) - (best[i]->time_count > 1);
            if (surer > 0 || (!surer && time_of(sweep, moving) < time_of(sweep, best[i]))) {
                const Runner *displaced = best[i];
                best[i] = moving;
                moving = displaced;
            }
        }
        if (moving && count < MOST_FINALISTS)
            best[count++] = moving;
    }
    return count;
}

/* The first values are timed again too, since the gain is measured against them. */
static void run_finals(Sweep *sweep) {
    bool *is_finalist = memory_new(sweep->combinations.count, sizeof *is_finalist);
    for (const Contest *contest = sweep->contests; contest < sweep->contests + sweep->contest_count;
         contest++) {
        const Runner *best[MOST_FINALISTS];
        size_t count = rank_runners(sweep, contest, best);
        for (size_t i = 0; i < count && count > 1; i++)
            is_finalist[best[i]->combination] |= time_of(sweep, best[i]) <= CLOSE * time_of(sweep, best[0]);
        is_finalist[contest->runners[0].combination] |=
            count > 1 && isfinite(time_of(sweep, contest->runners));
    }
    for (int heat = 0; heat < FINAL_HEATS && !is_over(sweep, 1); heat++)
        for (size_t c = 0; c < sweep->combinations.count && !is_over(sweep, INFINITY); c++)
            if (is_finalist[c])
                run_heat(sweep, c);
    free(is_finalist);
}

/* A size's own choice goes first, and then one for the sizes round it. */
static void add_choice(Tuning *found, const Row *row, const char *defines, double reach) {
    TuningEntry like = {.workload = label_printf("%s", row->workload),
                        label_printf("%s", row->variant),
                        .type = type_from_name(row->type),
                        true,
                        "tune, on your own code"};
    while (like.device.backend + 1 < BACKEND_COUNT &&
           strcmp(backend_name(like.device.backend), row->backend) != 0)
        like.device.backend++;
    snprintf(like.device.name, sizeof like.device.name, "%s", row->device);
    char *op = params_value(row->params, "op");
    like.settings = label_printf("%s%s", *op ? "op=" : "", op);
    free(op);
    TuningEntry *entry = tuning_find_same(found, &like);
    if (!entry)
        *(entry = MEMORY_APPEND(found->entries, found->count)) = like;
    Shape size = {0};
    shape_parse(row->size, &size, &(Error){0});
    SizeRange sizes = ranges_around((SizeRange){size, size}, size, reach);
    *MEMORY_APPEND(entry->choices, entry->choice_count) = (Choice){sizes, memory_copy_string(defines)};
}

static void save_winners(const Sweep *sweep) {
    static const double reaches[] = {1, 1.5, 4};
    Tuning found = {0};
    for (size_t r = 0; r < COUNT_OF(reaches); r++) {
        for (const Contest *contest = sweep->contests; contest < sweep->contests + sweep->contest_count;
             contest++) {
            const Runner *best[MOST_FINALISTS];
            if (rank_runners(sweep, contest, best))
                add_choice(&found, &sweep->rows.rows[contest->row],
                           sweep->combinations.items[best[0]->combination], reaches[r]);
        }
    }
    for (size_t i = 0; i < found.count; i++)
        tuning_put(&sweep->session->table, &found.entries[i]);
    tune_save(sweep->session, NULL);
    if (sweep->session->output && error_ok(sweep->session->error))
        printf("Wrote %s. With --tuning=%s and the same --define, only the best values run.\n",
               sweep->session->output, sweep->session->output);
    tuning_free(&found);
}

static bool print_contest(const Sweep *sweep, size_t place) {
    const Contest *contest = &sweep->contests[place];
    const Runner *best[MOST_FINALISTS], *first = &contest->runners[0];
    size_t count = rank_runners(sweep, contest, best);
    if (!count)
        return false;
    printf("%s:\n", sweep->keys.items[place]);
    for (size_t i = 0; i < count; i++) {
        Text name = describe_runner(sweep, best[i]->combination, best[i]->block);
        printf("  %-5s %9s  %s%s\n", i ? "then" : "best", label_time(time_of(sweep, best[i])).text, name.data,
               best[i]->time_count > 1 ? "" : "  (timed once)");
        text_free(&name);
    }
    if (best[0] != first && !first->combination && isfinite(time_of(sweep, first)))
        printf("  gain over the first values: %.2fx\n", time_of(sweep, first) / time_of(sweep, best[0]));
    return true;
}

void tune_source(Session *session) {
    Sweep sweep = {session};
    size_t tried = 0, decided = 0;
    defines_combine(session->arguments, &sweep.combinations, session->error);
    if (sweep.combinations.count > MOST_BUILDS)
        error_set(session->error, ERROR_USAGE, "--define makes more than %d builds; give fewer values",
                  MOST_BUILDS);
    if (arguments_value(session->arguments, "dry-run"))
        error_set(session->error, ERROR_USAGE, "for the cases of your own code, use 'run --dry-run'");
    tune_catch_signals();
    if (error_ok(session->error))
        tried = run_first_heats(&sweep);
    run_finals(&sweep);
    progress_clear(&session->progress);
    /* If no run gave a row, the fault is the command's or the file's, and not a value's. */
    bool is_refused = !sweep.has_rows && !error_ok(&sweep.refusal);
    fputs(text_string(&sweep.log), stderr);
    for (size_t i = 0; i < sweep.notes.count && !is_refused; i++)
        puts(sweep.notes.items[i]);
    for (size_t i = 0; i < sweep.contest_count; i++)
        decided += print_contest(&sweep, i);
    if (decided && tried < sweep.combinations.count)
        printf("Only %zu of %zu combinations were tried; give a larger --budget.\n", tried,
               sweep.combinations.count);
    if (decided)
        save_winners(&sweep);
    if (is_refused)
        error_set(session->error, sweep.refusal.kind, "%s", sweep.refusal.text);
    if (!decided && !session->wrong && !*session->tuner.is_interrupted)
        error_set(session->error, ERROR_SYSTEM, "no combination could run");
    for (size_t i = 0; i < sweep.contest_count; i++)
        free(sweep.contests[i].runners);
    free(sweep.contests);
    results_free(&sweep.rows);
    words_free(&sweep.combinations);
    words_free(&sweep.rejected);
    words_free(&sweep.notes);
    words_free(&sweep.keys);
    text_free(&sweep.log);
}
