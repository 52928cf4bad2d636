/* Heat's checker must refuse a search that gives up or a solver that does too little, and pass honest ones.
 */
#include "bench/heat/heat.h"
#include "tests/unit/scratch.h"

#include "base/memory.h"

enum { DIMENSIONS = 3 * 5, STEPS = 40 };

static Problem problem_of(bool inverts, uint64_t size, uint64_t iterations, uint64_t seed) {
    Problem problem = {workload_find("heat"), TYPE_F32, {1, {size}}, .seed = seed};
    for (int i = 0; problem.workload->parameters[i].name; i++) {
        const char *fallback = problem.workload->parameters[i].fallback;
        double value = fallback ? strtod(fallback, NULL) : 0;
        problem.settings[i] = (Setting){(uint64_t)value, .real = value};
    }
    problem.settings[HEAT_OP].number = inverts;
    problem.settings[HEAT_ITERATIONS].number = iterations;
    problem.settings[HEAT_STEPS].number = STEPS;
    problem.settings[HEAT_STEP].real = 0.025;
    Error error = {0};
    assert_true(problem.workload->plan(&problem, &error) && problem.workload->fill(&problem, &error));
    return problem;
}

static float misfit_of(const Problem *problem, const float *table) {
    Cylinder cylinder = cylinder_of(problem);
    const float *measured = problem->inputs[0].data;
    double readings[STEPS * MOST_PROBES], squares = 0;
    heat_reference(&cylinder, table, readings, NULL);
    for (uint32_t i = 0; i < cylinder_readings(&cylinder); i++)
        squares += (readings[i] - measured[i]) * (readings[i] - measured[i]);
    return (float)squares;
}

/* Flies the swarm for `iterations`, whatever the problem asks for, and checks its truthful answer. */
static Verdict verdict_after(Problem problem, uint32_t iterations) {
    Swarm swarm = heat_setup(&problem).swarm;
    float *state = memory_new(swarm_leader_at(swarm) + DIMENSIONS, sizeof *state);
    float *tables = memory_new(swarm_at(swarm, 1), sizeof *tables), answer[DIMENSIONS + 1];
    for (uint32_t iteration = 0; iteration < iterations; iteration++) {
        for (uint32_t element = 0; element < swarm_at(swarm, 1); element++)
            swarm_move(swarm, state, tables, element, iteration);
        uint32_t leader = 0;
        for (uint32_t particle = 0; particle < swarm.particles; particle++) {
            float misfit = misfit_of(&problem, tables + (size_t)particle * DIMENSIONS);
            swarm_remember(swarm, state, misfit, particle, iteration);
            leader = swarm_better(swarm, state, leader, particle);
        }
        for (uint32_t index = 0; index <= DIMENSIONS; index++)
            swarm_elect(swarm, state, answer, leader, index);
    }
    Verdict verdict = {0};
    heat_check(&problem, (const void *const[]){answer, NULL}, &verdict);
    free(state);
    free(tables);
    problem_release(&problem);
    return verdict;
}

static void a_swarm_that_never_moves_is_wrong(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 5; seed++) {
        Verdict verdict = verdict_after(problem_of(true, 20, 10, seed), 1);
        assert_contains(verdict.failure.text, "never moved");
    }
}

static void a_swarm_that_stops_early_is_wrong(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 3; seed++) {
        Verdict verdict = verdict_after(problem_of(true, 64, 200, seed), 3);
        assert_contains(verdict.failure.text, "did not converge");
    }
}

/* The short ones often end where a particle began. */
static void an_honest_search_of_any_length_passes(void **state) {
    (void)state;
    const uint32_t searches[][2] = {{1, 1}, {1, 3}, {3, 2}, {3, 3}, {19, 1}, {19, 2}, {32, 60}};
    for (size_t i = 0; i < COUNT_OF(searches); i++)
        for (uint64_t seed = 1; seed <= 4; seed++) {
            Verdict verdict =
                verdict_after(problem_of(true, searches[i][0], searches[i][1], seed), searches[i][1]);
            assert_string_equal(verdict.failure.text, "");
        }
}

/* Gives the reference's own answer for `cylinder`, which may differ from the problem's. */
static bool cooling_passes(const Problem *problem, Cylinder cylinder) {
    double exact[STEPS * MOST_PROBES];
    float readings[STEPS * MOST_PROBES], grid[CELLS];
    Cooled cooled = heat_reference(&cylinder, problem->inputs[0].data, exact, NULL);
    for (uint32_t i = 0; i < cylinder_readings(&cylinder); i++)
        readings[i] = (float)exact[i];
    for (int cell = 0; cell < CELLS; cell++)
        grid[cell] = (float)(cooled.grid[cell / RINGS][cell % RINGS] - cylinder.bath);
    Verdict verdict = {0};
    heat_check(problem, (const void *const[]){readings, grid}, &verdict);
    return error_ok(&verdict.failure);
}

static void a_cooling_with_weights_in_half_precision_is_wrong(void **state) {
    (void)state;
    Problem problem = problem_of(false, 1, 1, 1);
    Cylinder cylinder = cylinder_of(&problem);
    assert_true(cooling_passes(&problem, cylinder));
    cylinder.conductivity *= 1 + 0x1p-11;
    assert_false(cooling_passes(&problem, cylinder));
    problem_release(&problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swarm_that_never_moves_is_wrong),
        cmocka_unit_test(a_swarm_that_stops_early_is_wrong),
        cmocka_unit_test(an_honest_search_of_any_length_passes),
        cmocka_unit_test(a_cooling_with_weights_in_half_precision_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
