/* Every workload's checker, at every type and setting, must reject spoiled work. */
#include "bench/fft/fft.h"
#include "src/cli/commands.h"
#include "src/cli/select.h"
#include "src/measure/fixture/resident.h"
#include "tests/unit/scratch.h"

typedef void Spoiler(Fixture *fixture);

static void leave_untouched(Fixture *fixture) {
    fixture_poison(fixture, 0xff);
}

static void write_zeros(Fixture *fixture) {
    fixture_poison(fixture, 0);
}

/* The eight bytes in the middle of the output, or all of a smaller one. A half spectrum has a real bin there,
 * whose imaginary part of 0 would hardly change, so it takes the next bin. */
static Span middle_of_output(const Fixture *fixture) {
    Span output = resident_job(fixture)->outputs[0];
    const Problem *problem = &fixture->problem;
    bool is_half = problem->workload == workload_find("fft") && fft_transform(problem).op == FFT_RFFT;
    return span_part(output, output.bytes / 16 * 8 + (is_half ? 2 * type_size(problem->type) : 0),
                     size_min(output.bytes, 8));
}

static void write_a_nan(Fixture *fixture) {
    queue_fill(resident_job(fixture)->queue, middle_of_output(fixture), 0xff);
}

static void change_an_element(Fixture *fixture) {
    Span middle = middle_of_output(fixture);
    ((uint8_t *)span_native(middle))[middle.bytes - 1] ^= 1;
}

static void write_past_the_end(Fixture *fixture) {
    queue_fill(resident_job(fixture)->queue,
               span_part(resident_job(fixture)->outputs[0], resident_job(fixture)->outputs[0].bytes, 1), 0);
}

/* A variant that never reads part of its input computes what it would from zeros there. */
static void run_without(Fixture *fixture, uint64_t bytes) {
    queue_fill(
        resident_job(fixture)->queue,
        span_part(resident_job(fixture)->inputs[0], resident_job(fixture)->inputs[0].bytes / 32 * 16, bytes),
        0);
    fixture_run(fixture);
}

static void drop_a_block(Fixture *fixture) {
    run_without(fixture, size_min(resident_job(fixture)->inputs[0].bytes / 2, 1024));
}

static void drop_an_element(Fixture *fixture) {
    run_without(fixture, type_size(fixture->problem.type));
}

static void assert_rejected(Machine *machine, const Group *group, Spoiler *spoil) {
    Fixture fixture;
    Error error = {0};
    Verdict verdict;
    fixture_open(&fixture, machine, group);
    assert_true(fixture_begin(&fixture, &group->cases[0], &error));
    fixture_run(&fixture);
    assert_true(fixture_check(&fixture, &verdict, &error));
    spoil(&fixture);
    if (fixture_check(&fixture, &verdict, &error)) {
        Text name = {0};
        select_describe(&name, group, &group->cases[0]);
        fail_msg("spoiled work passed: %s", name.data);
    }
    assert_int_equal(error.kind, ERROR_WRONG);
    fixture_end(&fixture, &error);
    fixture_close(&fixture);
}

/* Spoils the largest of the problems that `verify --quick` lists, for each type and setting. */
static void spoil_each(char *const words[], Spoiler *spoil) {
    Arguments arguments = {0};
    Selection selection;
    CaseList list = {0};
    Machine machine = {0};
    Error error = {0};
    assert_true(arguments_parse(&arguments, "verify", FOR_VERIFY, words, &error));
    assert_true(select_from(&arguments, PURPOSE_VERIFY_QUICK, &selection, &error));
    assert_true(cases_list(&selection, &list, &error));
    assert_true(list.group_count > 0);
    const Group *largest = list.groups, *end = list.groups + list.group_count;
    for (const Group *group = list.groups; group < end; group++) {
        largest = group->problem.elements > largest->problem.elements ? group : largest;
        if (group + 1 == end || !problems_alike(&group->problem, &group[1].problem)) {
            assert_rejected(&machine, largest, spoil);
            largest = group + 1;
        }
    }
    machine_close(&machine);
    cases_free(&list);
    selection_free(&selection);
    arguments_free(&arguments);
}

#define ON_ONE_CORE(...) ((char *const[]){"--backend=cpu", "--variant=tuned", "--isa=portable", __VA_ARGS__})

static void spoiled_output_is_rejected(void **state) {
    (void)state;
    Spoiler *const spoilers[] = {leave_untouched, write_zeros, write_a_nan, change_an_element,
                                 write_past_the_end};
    for (size_t i = 0; i < COUNT_OF(spoilers); i++) {
        spoil_each(ON_ONE_CORE(NULL), spoilers[i]);
        spoil_each((char *const[]){"transfer", "--backend=cpu", NULL}, spoilers[i]);
    }
}

/* Its sums have 32 bits, so it has no element to change. */
static void a_spoiled_memory_probe_is_rejected(void **state) {
    (void)state;
    Spoiler *const spoilers[] = {leave_untouched, write_zeros, write_a_nan, write_past_the_end, drop_a_block};
    for (size_t i = 0; i < COUNT_OF(spoilers); i++)
        spoil_each((char *const[]){"memory", "--backend=cpu", NULL}, spoilers[i]);
}

static void one_changed_value_in_a_sketched_transform_is_rejected(void **state) {
    (void)state;
    spoil_each(ON_ONE_CORE("fft", "--op=forward", "--dims=2", "--type=f32", "--size=64", "--batch=300", NULL),
               change_an_element);
}

static void a_dropped_block_is_rejected(void **state) {
    (void)state;
    for (const Workload *const *workload = workloads; *workload; workload++) {
        char *name = (char *)(*workload)->name;
        char *setting = strcmp(name, "reduction") == 0 ? "--op=sum,mean,variance,dot"
                        : strcmp(name, "nuclei") == 0  ? "--size=128"
                                                       : NULL;
        if (*workload != workload_find("transfer") && *workload != workload_find("memory"))
            spoil_each(ON_ONE_CORE(name, setting, NULL), drop_a_block);
    }
    spoil_each((char *const[]){"transfer", "--backend=cpu", NULL}, drop_a_block);
}

static void one_dropped_element_of_millions_is_rejected(void **state) {
    (void)state;
    spoil_each(ON_ONE_CORE("reduction", "--op=sum,dot", "--data=integers", "--size=2^22", NULL),
               drop_an_element);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spoiled_output_is_rejected),
        cmocka_unit_test(a_spoiled_memory_probe_is_rejected),
        cmocka_unit_test(one_changed_value_in_a_sketched_transform_is_rejected),
        cmocka_unit_test(a_dropped_block_is_rejected),
        cmocka_unit_test(one_dropped_element_of_millions_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
