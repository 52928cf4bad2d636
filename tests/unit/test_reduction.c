/* The reduction's checker must reject the answers of faulty kernels; and its kernels must hold without fp64.
 */
#include "base/random.h"
#include "bench/reduction/reduction.h"
#include "src/cli/commands.h"
#include "tests/unit/scratch.h"

#if HAVE_OPENCL
#include "tests/unit/fake_device.h"
#endif

#include <math.h>

static Problem filled(Problem problem, Op op, uint64_t count) {
    Error error = {0};
    problem.workload = workload_find("reduction");
    problem.shape = (Shape){1, {count}};
    problem.settings[SETTING_OP].number = op;
    assert_true(problem.workload->plan(&problem, &error) && problem.workload->fill(&problem, &error));
    return problem;
}

static long double element(const Problem *problem, int port, uint64_t index) {
    if (type_is_float(problem->type))
        return reduction_real(problem->type, problem->inputs[port].data, index);
    return reduction_integer(problem->type, problem->inputs[port].data, index);
}

/* The answer for elements [first, end) alone. The mean of generated input is too near 0 to cancel. */
static long double answer_of(const Problem *problem, uint64_t first, uint64_t end) {
    Op op = reduction_op(problem);
    long double sum = 0, products = 0, extreme = element(problem, 0, first), count = end - first;
    Int128 whole_sum = 0;
    for (uint64_t i = first; i < end; i++) {
        long double value = element(problem, 0, i);
        sum = problem->type == TYPE_I64 ? (long double)(whole_sum += (int64_t)value) : sum + value;
        products += value * (op == OP_DOT ? element(problem, 1, i) : value);
        extreme = (value < extreme) == (op == OP_MIN) ? value : extreme;
    }
    if (op == OP_VARIANCE)
        return (products - sum * sum / count) / count;
    return op == OP_SUM ? sum : op == OP_MEAN ? sum / count : op == OP_DOT ? products : extreme;
}

static Verdict verdict_on(const Problem *problem, long double answer) {
    union {
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } output;
    Type type = reduction_result_type(problem);
    if (type == TYPE_I32)
        output.i32 = (int32_t)answer;
    else if (type == TYPE_I64)
        output.i64 = (int64_t)answer;
    else if (type == TYPE_F32)
        output.f32 = (float)answer;
    else
        output.f64 = (double)answer;
    Verdict verdict = {0};
    reduction_check(problem, (const void *const[]){&output}, &verdict);
    return verdict;
}

static bool is_verified(const Problem *problem, long double answer) {
    Verdict verdict = verdict_on(problem, answer);
    return error_ok(&verdict.failure) && !verdict.caveat;
}

static bool is_wrong(const Problem *problem, long double answer) {
    return verdict_on(problem, answer).failure.kind == ERROR_WRONG;
}

/* A minimum or a maximum can show only one end at a time. */
static void assert_ends_and_seeds_matter(Type type, Op op, uint64_t count) {
    long double replayed = 0;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        Problem problem = filled((Problem){.type = type, .seed = seed}, op, count);
        assert_true(is_wrong(&problem, replayed));
        replayed = answer_of(&problem, 0, count);
        assert_true(is_verified(&problem, replayed));
        assert_true(is_wrong(&problem, answer_of(&problem, 0, count - 1)));
        assert_true(op == OP_MIN || op == OP_MAX || is_wrong(&problem, answer_of(&problem, 1, count)));
        problem_release(&problem);
    }
}

static void a_lost_end_or_a_replayed_answer_is_wrong(void **state) {
    (void)state;
    for (const Type *type = workload_find("reduction")->types; *type; type++)
        for (Op op = OP_SUM; op <= OP_DOT; op++)
            assert_ends_and_seeds_matter(*type, op, 100003);
    /* Where one element counts for least. */
    assert_ends_and_seeds_matter(TYPE_F32, OP_SUM, 1 << 24);
    assert_ends_and_seeds_matter(TYPE_F32, OP_VARIANCE, 1 << 24);
}

static void other_data_has_its_extreme_last_first_or_between(void **state) {
    (void)state;
    for (const Type *type = workload_find("reduction")->types; *type; type++) {
        for (Op op = OP_MIN; op <= OP_MAX; op++) {
            for (uint64_t data = DATA_INTEGERS; data <= DATA_OFFSET; data++) {
                Problem kind = {.type = *type, .seed = 1, .settings[SETTING_DATA].number = data};
                Problem last = filled(kind, op, 513), first = filled(kind, op, 20011),
                        between = filled(kind, op, 4097);
                assert_true(is_wrong(&last, answer_of(&last, 0, 512)));
                assert_true(is_wrong(&first, answer_of(&first, 1, 20011)));
                assert_true(is_verified(&between, answer_of(&between, 1, 4096)));
                problem_release(&last);
                problem_release(&first);
                problem_release(&between);
            }
        }
    }
}

enum { COUNT = 1 << 16 };

static float values[COUNT];

static Problem from_values(Source *source, Op op) {
    *source = (Source){.paths.count = 1, .arrays = {{TYPE_F32, .shape = {1, {COUNT}}, .data = values}}};
    return filled((Problem){.type = TYPE_F32, .source = source}, op, COUNT);
}

static long double sum_in_bf16(void) {
    Array coarse, exact;
    assert_true(array_convert(&(Array){TYPE_F32, .shape = {1, {COUNT}}, .data = values}, TYPE_BF16, &coarse,
                              &(Error){0}));
    assert_true(array_convert(&coarse, TYPE_F64, &exact, &(Error){0}));
    long double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += ((const double *)exact.data)[i];
    array_free(&coarse);
    array_free(&exact);
    return sum;
}

/* Values of up to `size` and their negations, and 1000. */
static void make_cancelling(float size) {
    for (int i = 0; i < COUNT / 2; i++)
        values[COUNT - 1 - i] = -(values[i] = size * (float)random_signed(3, (uint64_t)i));
    values[0] = 1000;
    values[COUNT - 1] = 0;
}

static void zeros_and_a_coarse_sum_of_a_users_file_are_wrong(void **state) {
    (void)state;
    Source source;
    make_cancelling(1e6F);
    Problem problem = from_values(&source, OP_SUM);
    assert_true(is_verified(&problem, 1000) && is_wrong(&problem, 0) && is_wrong(&problem, 2000));
    problem_release(&problem);
    for (int is_constant = 0; is_constant < 2; is_constant++) {
        for (int i = 0; i < COUNT; i++)
            values[i] = is_constant ? 0.1F : (float)random_signed(4, (uint64_t)i);
        for (Op op = OP_SUM; op <= OP_MEAN; op += OP_MEAN) {
            problem = from_values(&source, op);
            assert_true(is_verified(&problem, answer_of(&problem, 0, COUNT)) && is_wrong(&problem, 0));
            assert_true(is_wrong(&problem, sum_in_bf16() / (op == OP_MEAN ? COUNT : 1)));
            problem_release(&problem);
        }
    }
}

static void a_limit_wider_than_the_answer_is_owned_up_to(void **state) {
    (void)state;
    Source source;
    make_cancelling(1e9F);
    Problem problem = from_values(&source, OP_SUM);
    assert_non_null(verdict_on(&problem, 1000).caveat);
    assert_true(!is_wrong(&problem, 0) && is_wrong(&problem, 1e7));
    problem_release(&problem);
}

static void a_sum_that_no_order_rounds_must_be_exact(void **state) {
    (void)state;
    Source source;
    for (int i = 0; i < COUNT; i++)
        values[i] = i % 2 ? 1.5F : -1.5F;
    Problem problem = from_values(&source, OP_SUM);
    assert_true(is_verified(&problem, 0) && is_wrong(&problem, 1e-30));
    problem_release(&problem);
}

/* On a CPU device one thread takes a long range, and one f32 total would drift. */
static void long_inputs_hold_without_fp64(void **state) {
    (void)state;
#if HAVE_OPENCL
    Array array = {TYPE_F32, .shape = {1, {1 << 21}}};
    assert_true(array_allocate(&array, &(Error){0}));
    fake_install((Fake){.no_fp64 = true});
    for (int has_zero_ends = 0; has_zero_ends < 2; has_zero_ends++) {
        float *data = array.data;
        for (uint64_t i = 0; i < 1 << 21; i++)
            data[i] = has_zero_ends ? (float)(1000 + random_signed(5, i)) : i % 8 ? 0.1F : 0.3F;
        if (has_zero_ends)
            data[0] = data[(1 << 21) - 1] = 0;
        assert_true(array_write("in.npy", &array, &(Error){0}));
        assert_int_equal(
            commands_main((char *const[]){"verify", "reduction", "--input=in.npy", "--backend=opencl",
                                          "--variant=tuned", "--op=sum,mean,variance,dot", "--config=auto",
                                          "--no-skips", NULL},
                          NULL),
            0);
    }
    array_free(&array);
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_end_or_a_replayed_answer_is_wrong),
        cmocka_unit_test(other_data_has_its_extreme_last_first_or_between),
        cmocka_unit_test(zeros_and_a_coarse_sum_of_a_users_file_are_wrong),
        cmocka_unit_test(a_limit_wider_than_the_answer_is_owned_up_to),
        cmocka_unit_test(a_sum_that_no_order_rounds_must_be_exact),
        cmocka_unit_test(long_inputs_hold_without_fp64),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
