/* Every kernel, on fake devices with odd limits. A case must be right, or be skipped for a cause that is
 * listed here and is true of it. */
#include "src/cli/commands.h"
#include "src/cli/select.h"
#include "src/measure/fixture/fixture.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/scratch.h"

static bool is_workload(const Group *group, const char *name) {
    return group->problem.workload == workload_find(name);
}

static bool is_rung(const Case *one) {
    return !(one->variant->flags & (VARIANT_TUNED | VARIANT_LIBRARY));
}

/* The smallest block that a workload's tuned variant can do with. The FFT's plans fit the device's limit, but
 * are made before a compiled kernel shows a lower one. */
static int least_tuned_block(const Group *group) {
    return is_workload(group, "sort")                           ? 256
           : is_workload(group, "matmul")                       ? 128
           : is_workload(group, "heat")                         ? 32
           : is_workload(group, "fft") && fake.kernel_max_block ? 256
                                                                : 1;
}

/* The same for a rung that takes --block. A tiled product's block is at least one row of threads. */
static int least_rung_block(const Group *group, const Case *one) {
    if (is_workload(group, "matmul"))
        return strcmp(one->variant->name, "shared") == 0      ? 32
               : strcmp(one->variant->name, "registers") == 0 ? 16
                                                              : 1;
    return is_workload(group, "reduction") ? 2 : 1;
}

/* A variant that takes --block must shrink its own choice to fit. */
static bool needs_a_larger_block(const Group *group, const Case *one) {
    int limit = fake.max_block ? fake.max_block : fake.kernel_max_block;
    if (one->block)
        return one->block > limit;
    if (one->variant->flags & VARIANT_TUNED)
        return least_tuned_block(group) > limit;
    return !(one->variant->flags & VARIANT_BLOCK) || least_rung_block(group, one) > limit;
}

/* A mean or a variance of integers is an f64 too. */
static bool needs_fp64(const Group *group, const Case *one) {
    (void)one;
    Type type = group->problem.type;
    return fake.no_fp64 && (type == TYPE_F64 || (is_workload(group, "reduction") && type != TYPE_F32));
}

static bool is_an_awkward_fft_for_a_rung(const Group *group, const Case *one) {
    return is_workload(group, "fft") && is_rung(one) &&
           !size_is_power_of_two(shape_elements(group->problem.shape));
}

static bool is_empty(const Group *group, const Case *one) {
    (void)one;
    return shape_elements(group->problem.shape) == 0;
}

static bool uses_memory_elsewhere(const Group *group, const Case *one) {
    (void)one;
    return is_workload(group, "transfer") || is_workload(group, "vector");
}

static bool is_a_library(const Group *group, const Case *one) {
    (void)group;
    return one->variant->flags & VARIANT_LIBRARY;
}

static const struct {
    const char *words; /* in the reason */
    bool (*holds)(const Group *group, const Case *one);
} causes[] = {
    {"block", needs_a_larger_block},
    {"threads", needs_a_larger_block},
    {"no fp64", needs_fp64},
    {"powers of two", is_an_awkward_fft_for_a_rung},
    {"no elements", is_empty},
    {"opencl has no direct access", uses_memory_elsewhere},
    {"opencl cannot promise that a kernel reads host memory", uses_memory_elsewhere},
    {"library missing", is_a_library},
};

static bool may_skip(const Group *group, const Case *one, const Error *failure) {
    for (size_t i = 0; i < COUNT_OF(causes) && failure->kind == ERROR_LIMIT; i++)
        if (strstr(failure->text, causes[i].words) && causes[i].holds(group, one))
            return true;
    return false;
}

typedef struct Tally {
    size_t passed, unexpected;
} Tally;

static void verify_group(Machine *machine, const Group *group, Tally *tally) {
    Fixture fixture;
    fixture_open(&fixture, machine, group);
    for (const Case *one = group->cases; one < group->cases + group->case_count; one++) {
        Error failure = {0};
        if (fixture_verify(&fixture, one, &(Verdict){0}, &failure)) {
            tally->passed++;
        } else if (!may_skip(group, one, &failure)) {
            Text command = {0};
            select_describe(&command, group, one);
            print_error("%s: %s\n", command.data, failure.text);
            text_free(&command);
            tally->unexpected++;
        }
    }
    fixture_close(&fixture);
}

static Tally verify_workload(const Workload *workload) {
    Arguments arguments = {0};
    Selection selection;
    CaseList list = {0};
    Machine machine = {0};
    Error error = {0};
    /* A limit on blocks is the same for every type, and each type takes PoCL's compiler seconds. */
    Label type = label_printf("--type=%s", type_name(workload->types[0]));
    bool is_one_type = !fake.no_fp64 && workload->types[0] != TYPE_BYTE;
    char *words[6] = {(char *)workload->name, "--backend=opencl"}, **next = words + 2;
    if (is_one_type)
        *next++ = type.text;
    /* So does each length of an FFT. The filter has every kind of pass. */
    if (workload == workload_find("fft")) {
        *next++ = "--op=highpass";
        *next = "--dims=2";
    }
    assert_true(arguments_parse(&arguments, "verify", FOR_VERIFY, words, &error));
    assert_true(select_from(&arguments, PURPOSE_VERIFY_QUICK, &selection, &error));
    assert_true(cases_list(&selection, &list, &error));
    Tally tally = {0};
    for (size_t i = 0; i < list.group_count; i++)
        verify_group(&machine, &list.groups[i], &tally);
    machine_close(&machine);
    cases_free(&list);
    selection_free(&selection);
    arguments_free(&arguments);
    return tally;
}

static void verify_under(Fake limits) {
    fake_install(limits);
    size_t unexpected = 0;
    for (const Workload *const *workload = workloads; *workload; workload++) {
        Tally tally = verify_workload(*workload);
        if (!tally.passed)
            fail_msg("no case of %s ran", (*workload)->name);
        unexpected += tally.unexpected;
    }
    assert_int_equal(unexpected, 0);
}

/* Each set of limits compiles most kernels again. */
static void skip_unless_all_tests(void) {
    if (!getenv("GPUBENCH_ALL_TESTS"))
        skip();
}

static void blocks_of_one_thread(void **state) {
    (void)state;
    skip_unless_all_tests();
    verify_under((Fake){.max_block = 1});
}

static void a_block_limit_that_is_no_power_of_two(void **state) {
    (void)state;
    verify_under((Fake){.max_block = 12});
}

static void small_blocks_and_no_fp64(void **state) {
    (void)state;
    verify_under((Fake){.max_block = 64, .no_fp64 = true});
}

static void kernels_that_allow_less_than_the_device(void **state) {
    (void)state;
    skip_unless_all_tests();
    verify_under((Fake){.kernel_max_block = 32});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_of_one_thread),
        cmocka_unit_test(a_block_limit_that_is_no_power_of_two),
        cmocka_unit_test(small_blocks_and_no_fp64),
        cmocka_unit_test(kernels_that_allow_less_than_the_device),
    };
    commands_start();
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
