/* The tuner's arithmetic, on times that are made up, and the tables that it writes. */
#include "backends/stand_in.h"
#include "base/memory.h"
#include "base/random.h"
#include "bench/matmul/gpu/gpu.h"
#include "src/tune/tune.h"
#include "tests/unit/scratch.h"

#include <stdlib.h>

static void free_trials(Trials *trials) {
    for (size_t i = 0; i < trials->count; i++)
        free(trials->items[i].measurements);
    free(trials->items);
    words_free(&trials->candidates);
}

static Trial *add_trial(Trials *trials, Problem problem) {
    Trial *trial = MEMORY_APPEND(trials->items, trials->count);
    *trial = (Trial){problem, memory_new(trials->candidates.count, sizeof(Measurement))};
    return trial;
}

enum { MOST_CANDIDATES = 64 };

/* A card whose true costs are up to three times as high or low as those that it would borrow. */
typedef struct Card {
    DeviceInfo info;
    Group group;
    Target target;
    Trials trials;
    Terms borrowed[MOST_CANDIDATES], truth[MOST_CANDIDATES];
} Card;

static void make_card(Card *card) {
    assert_true(stand_in_describe(90, &card->info));
    card->group = (Group){{workload_find("matmul"), TYPE_BF16, .seed = 1}, .device = &card->info};
    static const Variant variant = {"tuned", .configs = &matmul_cuda_configs};
    card->target = (Target){&card->group, {&variant}};
    assert_true(sizes_set_range(&card->target, NULL, &(Error){0}));
    config_add_names(&matmul_cuda_configs, &card->trials.candidates);
    assert_true(card->trials.candidates.count <= MOST_CANDIDATES);
    for (size_t c = 0; c < card->trials.candidates.count; c++) {
        card->borrowed[c] =
            tuning_borrow_costs(&card->group.problem, &card->info, "tuned", card->trials.candidates.items[c]);
        for (int t = 0; t < COST_TERMS; t++)
            card->truth[c].of[t] = card->borrowed[c].of[t] * pow(3, random_signed(c, (uint64_t)t));
    }
}

/* The true time of the plan that `costs` make; 0 if the candidate is not allowed. */
static Measurement run_on(const Card *card, const Problem *problem, size_t candidate, const Terms costs[]) {
    int index = config_find(&matmul_cuda_configs, card->trials.candidates.items[candidate], problem,
                            &card->info, ISA_SM90);
    if (index == CONFIG_AUTO)
        return (Measurement){0};
    Terms counts = matmul_tuned_model.count(index, problem, &card->info, &costs[candidate]);
    return (Measurement){costs_estimate(&matmul_tuned_model, &counts, &card->truth[candidate], NULL), counts};
}

/* The geometric mean, over sizes that are held out, of the chosen plan's time over the best's. */
static double regret(const Card *card, const Terms costs[]) {
    double sum = 0, count = 0;
    Problem problem;
    for (size_t number = 1; number < 600 && sizes_draw(&card->target, number, &problem); number++) {
        double best = INFINITY, least_estimate = INFINITY, chosen = 0;
        for (size_t c = 0; c < card->trials.candidates.count && sizes_is_held_out(problem.shape); c++) {
            Measurement own = run_on(card, &problem, c, costs);
            if (own.ns <= 0)
                continue;
            double estimate = costs_estimate(&matmul_tuned_model, &own.counts, &costs[c], NULL);
            chosen = estimate < least_estimate ? own.ns : chosen;
            least_estimate = fmin(estimate, least_estimate);
            best = fmin(best, run_on(card, &problem, c, card->truth).ns);
        }
        sum += chosen > 0 ? log(chosen / best) : 0;
        count += chosen > 0;
    }
    assert_true(count > 100);
    return exp(sum / count);
}

static void a_fit_to_noisy_times_chooses_well_at_other_sizes(void **state) {
    (void)state;
    Card *card = memory_new(1, sizeof *card);
    make_card(card);
    Fit fit = fit_start(&matmul_tuned_model, card->borrowed, card->trials.candidates.count, false);
    Problem problem;
    for (size_t number = 0; card->trials.count < 60 && sizes_draw(&card->target, number, &problem);
         number++) {
        if (sizes_is_held_out(problem.shape))
            continue;
        Trial *trial = add_trial(&card->trials, problem);
        for (size_t c = 0; c < fit.candidates; c++) {
            /* Noise of 5%, drift of 20%, and one sample in twenty that is disturbed. */
            trial->measurements[c] = run_on(card, &problem, c, fit.costs);
            trial->measurements[c].ns *= (1 + 0.05 * random_signed(number, c)) *
                                         (1 + 0.2 * random_signed(99, number)) *
                                         (random_bits(number + 1000, c) % 20 ? 1 : 4);
        }
        fit_improve(&fit, &card->trials, 60);
    }
    print_message("time over the best: %.3f borrowed, %.3f fitted\n", regret(card, card->borrowed),
                  regret(card, fit.costs));
    assert_true(regret(card, card->borrowed) > 1.08);
    assert_true(regret(card, fit.costs) < 1.04);
    fit_free(&fit);
    free_trials(&card->trials);
    free(card);
}

static void ranges_meet_where_the_times_cross_and_ignore_a_small_lead(void **state) {
    (void)state;
    Trials trials = {0};
    words_split(&trials.candidates, "auto,small,large,twin", ',');
    for (uint64_t size = 1 << 20; size >= 1 << 8; size /= 4) {
        Trial *trial = add_trial(&trials, (Problem){.shape = {1, {size}}});
        trial->usual = 2;
        trial->measurements[1].ns = size <= 1 << 14 ? (double)(size * size) : 0;
        trial->measurements[2].ns = 3000 * (double)size;
        trial->measurements[3].ns = trial->measurements[2].ns * (size == 1 << 16 ? 0.95 : 1.01);
    }
    TuningEntry entry = {0};
    ranges_add(&trials, &entry);
    assert_int_equal(entry.choice_count, 2);
    assert_string_equal(entry.choices[0].config, "small");
    assert_string_equal(entry.choices[1].config, "large");
    assert_in_range(entry.choices[0].sizes.to.extent[0], 2900, 3000);
    assert_int_equal(entry.choices[1].sizes.from.extent[0], entry.choices[0].sizes.to.extent[0] + 1);
    assert_int_equal(entry.choices[1].sizes.to.extent[0], 1 << 22);
    tuning_entry_free(&entry);
    free_trials(&trials);
}

static Label choice_on(const DeviceInfo *card, Type type, const char *size) {
    Problem problem = {workload_find("matmul"), type};
    assert_true(shape_parse(size, &problem.shape, &(Error){0}) &&
                problem.workload->plan(&problem, &(Error){0}));
    Job job = {&problem, &(Device){*card}, .isa = card->isa, .config = CONFIG_AUTO};
    return matmul_config_name(matmul_plan(&job, &matmul_tuned_table).config);
}

static void a_written_table_steers_the_planner_on_its_own_model_and_sizes(void **state) {
    (void)state;
    DeviceInfo card, other;
    assert_true(stand_in_describe(90, &card) && stand_in_describe(80, &other));
    Problem problem = {workload_find("matmul"), TYPE_F32};
    TuningEntry entry =
        tuning_entry_for(&problem, &card, &(Variant){"tuned", .configs = &matmul_cuda_configs});
    entry.cost_sizes.to = (Shape){3, {5000, 5000, 5000}};
    words_add(&entry.rejected, "gemv-4x4x512");
    *MEMORY_APPEND(entry.costs, entry.cost_count) =
        (ConfigCosts){{"fma-32x64x16"}, tuning_borrow_costs(&problem, &card, "tuned", "fma-32x64x16")};
    Tuning table = {0};
    assert_true(tuning_write("t.json", &table, &entry, &(Error){0}) &&
                tuning_read("t.json", &table, &(Error){0}));
    Label untuned = choice_on(&card, TYPE_F32, "8192");
    assert_string_not_equal(untuned.text, "fma-32x64x16");
    tuning_use(&table);
    assert_string_equal(choice_on(&card, TYPE_F32, "4096").text, "fma-32x64x16");
    assert_string_equal(choice_on(&card, TYPE_F32, "4096x1x4096").text, "fma-32x64x16");
    assert_string_equal(choice_on(&card, TYPE_F32, "8192").text, untuned.text);
    assert_string_equal(choice_on(&other, TYPE_F32, "4096x1x4096").text, "gemv-4x4x512");
    assert_true(tuning_share_family(choice_on(&card, TYPE_F64, "4096").text, "dmma-"));
    tuning_use(NULL);
    tuning_free(&table);
    tuning_entry_free(&entry);
}

static void a_card_with_no_table_scales_the_costs_by_its_limits(void **state) {
    (void)state;
    DeviceInfo hopper, card;
    assert_true(stand_in_describe(90, &hopper) && stand_in_describe(86, &card));
    Problem problem = {workload_find("matmul"), TYPE_F64};
    card.specified = hopper.specified = (Specification){1000, 36000, 560};
    Terms own = tuning_borrow_costs(&problem, &hopper, "tuned", "fma-32x64x16"),
          scaled = tuning_borrow_costs(&problem, &card, "tuned", "fma-32x64x16");
    static const double least[] = {[SCALING_NONE] = 1, [SCALING_ARITHMETIC] = 37, [SCALING_BANDWIDTH] = 4.8};
    for (int t = 0; t < matmul_tuned_model.term_count; t++) {
        double ratio = scaled.of[t] / own.of[t] / least[matmul_tuned_model.terms[t].scaling];
        assert_true(ratio >= 1 && ratio < 1.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fit_to_noisy_times_chooses_well_at_other_sizes),
        cmocka_unit_test(ranges_meet_where_the_times_cross_and_ignore_a_small_lead),
        cmocka_unit_test(a_written_table_steers_the_planner_on_its_own_model_and_sizes),
        cmocka_unit_test(a_card_with_no_table_scales_the_costs_by_its_limits),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
