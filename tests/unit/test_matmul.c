/* Matmul's checker must pass honest arithmetic of each type, and fail narrower arithmetic or one bad entry.
 */
#include "base/random.h"
#include "bench/matmul/matmul.h"
#include "tests/unit/scratch.h"

#include <math.h>

typedef enum Method {
    PLAIN,
    LANES,
    ODD_LANES,
    SPLIT_K,
    TF32_ROUNDED,
    TF32_TRUNCATED,
    TENSOR,
    BF16,
    SHORT,
    ZEROS
} Method;

/* An element of the user's A or B: its row of A or column of B, and its place along K. */
typedef double Pattern(int port, uint64_t line, uint64_t l);

static Problem problem;
static float *result;

static void plan_and_fill(Problem posed) {
    Error error = {0};
    problem_release(&problem);
    problem = posed;
    assert_true(problem.workload->plan(&problem, &error) && problem.workload->fill(&problem, &error));
    result = problem_allocate(&problem, problem.outputs[0].bytes, &error);
    assert_non_null(result);
}

static void pose(Type type, uint64_t data, Shape shape) {
    plan_and_fill((Problem){workload_find("matmul"), type, shape, {[SETTING_DATA] = {data}}, .seed = 1});
}

static void pose_files(Type type, Pattern *pattern, uint64_t m, uint64_t n, uint64_t k) {
    static float values[2][1 << 20];
    static Source source;
    for (uint64_t i = 0; i < m * k; i++)
        values[0][i] = (float)pattern(0, i / k, i % k);
    for (uint64_t i = 0; i < k * n; i++)
        values[1][i] = (float)pattern(1, i % n, i / n);
    source = (Source){.arrays = {{TYPE_F32, .shape = {2, {m, k}}, .data = values[0]},
                                 {TYPE_F32, .shape = {2, {k, n}}, .data = values[1]}}};
    plan_and_fill((Problem){workload_find("matmul"), type, {3, {m, n, k}}, .seed = 1, .source = &source});
}

static float operand(int port, uint64_t index, Method method) {
    const void *data = problem.inputs[port].data;
    uint32_t bits;
    if (problem.type == TYPE_BF16)
        bits = (uint32_t)((const uint16_t *)data)[index] << 16;
    else
        memcpy(&bits, (const float *)data + index, sizeof bits);
    if (method == BF16)
        bits = (bits + 0x8000) & ~UINT32_C(0xffff);
    else if (method >= TF32_ROUNDED && method <= TENSOR)
        bits = (bits + (method == TF32_ROUNDED ? 0x1000 : 0)) & ~UINT32_C(0x1fff);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float toward_zero(double value) {
    float nearest = (float)value;
    return fabsf(nearest) > fabs(value) ? nextafterf(nearest, 0) : nearest;
}

/* Which of several sums takes term `l`. */
static uint64_t lane_of(Method method, uint64_t l, uint64_t k) {
    return method == LANES ? l / 8 % 4 : method == ODD_LANES ? l / 8 % 11 : method == SPLIT_K ? 4 * l / k : 0;
}

/* TENSOR truncates the operands, and the sum after every four terms, as the coarsest tensor instruction does.
 * SHORT drops the last term. */
static float dot(uint64_t row, uint64_t column, Method method) {
    Product product = matmul_product(&problem);
    double sums[11] = {0};
    for (uint64_t l = 0; l < product.k - (method == SHORT) && method != ZEROS; l++) {
        double *sum = &sums[lane_of(method, l, product.k)];
        *sum += (double)operand(0, row * product.k + l, method) * operand(1, l * product.n + column, method);
        *sum = method != TENSOR ? (float)*sum : l % 4 == 3 ? toward_zero(*sum) : *sum;
    }
    float total = 0;
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        total += (float)sums[i];
    return total;
}

static void multiply(Method method) {
    Product product = matmul_product(&problem);
    for (uint64_t i = 0; i < product.m * product.n; i++)
        result[i] = dot(i / product.n, i % product.n, method);
}

static Verdict judge(void) {
    Verdict verdict = {0};
    matmul_check(&problem, (const void *const[]){result}, &verdict);
    return verdict;
}

static bool passes(Method method) {
    multiply(method);
    Verdict verdict = judge();
    assert_null(verdict.caveat);
    return verdict.failure.kind == ERROR_NONE;
}

static const Shape SHAPES[] = {{3, {90, 90, 1}}, {3, {40, 50, 100}}, {3, {8, 8, 8192}}, {3, {3, 3, 1 << 17}}};

static void tf32_cannot_pose_as_f32(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        pose(TYPE_F32, DATA_UNIFORM, SHAPES[i]);
        assert_true(passes(PLAIN));
        assert_false(passes(TF32_ROUNDED));
        assert_false(passes(TF32_TRUNCATED) || passes(SHORT));
    }
}

static void tensor_cores_may_round_or_truncate(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        pose(TYPE_TF32, DATA_UNIFORM, SHAPES[i]);
        assert_true(passes(TF32_ROUNDED) && passes(TF32_TRUNCATED) && passes(TENSOR));
        pose(TYPE_BF16, DATA_UNIFORM, SHAPES[i]);
        assert_true(passes(PLAIN) && passes(TENSOR));
    }
}

static void f32_cannot_pose_as_f64(void **state) {
    (void)state;
    pose(TYPE_F64, DATA_UNIFORM, (Shape){3, {1, 1, 1}});
    double exact = *(const double *)problem.inputs[0].data * *(const double *)problem.inputs[1].data;
    memcpy(result, &exact, sizeof exact);
    assert_int_equal(judge().failure.kind, ERROR_NONE);
    memcpy(result, &(double){(float)exact}, sizeof exact);
    assert_int_equal(judge().failure.kind, ERROR_WRONG);
}

/* Most of a diagonal lies between the samples. */
static void assert_each_is_named(Type type, uint64_t data, float change) {
    enum { SIDE = 100 };
    pose(type, data, (Shape){3, {SIDE, SIDE, 20}});
    assert_true(passes(PLAIN));
    for (int i = 0; i < SIDE; i++) {
        float *entry = &result[i * SIDE + SIDE - 1 - i], right = *entry;
        *entry += change;
        Verdict verdict = judge();
        assert_contains(verdict.failure.text, label_printf("C[%d, %d] is", i, SIDE - 1 - i).text);
        *entry = right;
    }
}

static void one_wrong_entry_is_found_and_named(void **state) {
    (void)state;
    assert_each_is_named(TYPE_F32, DATA_UNIFORM, 1e-3F);
    assert_each_is_named(TYPE_BF16, DATA_UNIFORM, NAN);
    assert_each_is_named(TYPE_TF32, DATA_UNIFORM, 0.5F);
    assert_each_is_named(TYPE_TF32, DATA_INTEGERS, 0x1p-12F);
}

/* A tensor instruction adds 32 terms to its sum. Each of those, and the result, is cut to `bits` of fraction
 * at the exponent of the largest. */
static double add_32(double sum, const double terms[32], int bits) {
    double largest = fabs(sum);
    for (int i = 0; i < 32; i++)
        largest = fmax(largest, fabs(terms[i]));
    double place = largest > 0 ? ldexp(1, ilogb(largest) - bits) : 1, total = trunc(sum / place);
    for (int i = 0; i < 32; i++)
        total += trunc(terms[i] / place);
    double grain = fabs(total) >= ldexp(2, bits) ? ldexp(1, ilogb(total) - bits) : 1;
    return trunc(total / grain) * grain * place;
}

typedef enum Slip { SLIP_NONE, SLIP_B_LAYOUT, SLIP_NO_SIGN, SLIP_LAST_TERMS, SLIP_FEW_BITS, SLIPS } Slip;

/* By the layouts that the docs give, and not by the checker's own accessor. */
static double narrow_term(uint64_t row, uint64_t column, uint64_t l, Slip slip) {
    Product product = matmul_product(&problem);
    bool is_transposed = (type_size(problem.type) == 1) != (slip == SLIP_B_LAYOUT);
    if (l + (slip == SLIP_LAST_TERMS ? 4 : 0) >= product.k)
        return 0;
    double a = matmul_element(problem.type, problem.inputs[0].data, row * product.k + l);
    return (slip == SLIP_NO_SIGN ? fabs(a) : a) *
           matmul_element(problem.type, problem.inputs[1].data,
                          is_transposed ? column * product.k + l : l * product.n + column);
}

static bool narrow_passes(Slip slip) {
    Product product = matmul_product(&problem);
    int bits = problem.type == TYPE_E4M3 ? 13 : problem.type == TYPE_F16 ? 24 : 31;
    bits = slip != SLIP_FEW_BITS ? bits : problem.type == TYPE_E4M3 ? 5 : 10;
    for (uint64_t i = 0; i < product.m * product.n; i++) {
        double total = 0, sum = 0, terms[32];
        for (uint64_t done = 0; done < product.k; done += 32) {
            for (uint64_t l = 0; l < 32; l++)
                terms[l] = narrow_term(i / product.n, i % product.n, done + l, slip);
            sum = add_32(sum, terms, bits);
            total += (done + 32) % 128 ? 0 : sum;
            sum = (done + 32) % 128 ? sum : 0;
        }
        if (problem.type == TYPE_I8)
            memcpy(result + i, &(int32_t){(int32_t)(total + sum)}, sizeof *result);
        else
            result[i] = (float)(total + sum);
    }
    Verdict verdict = judge();
    assert_null(verdict.caveat);
    return verdict.failure.kind == ERROR_NONE;
}

static void narrow_types_allow_their_own_rounding_and_no_slip(void **state) {
    (void)state;
    static const Shape shapes[] = {{3, {20, 20, 5}}, {3, {9, 13, 200}}, {3, {5, 6, 2048}}};
    for (Type type = TYPE_F16; type <= TYPE_I8; type++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            pose(type, DATA_INTEGERS, shapes[i]);
            assert_true(narrow_passes(SLIP_NONE));
            assert_false(narrow_passes(SLIP_LAST_TERMS));
            pose(type, DATA_UNIFORM, shapes[i]);
            for (Slip slip = SLIP_NONE; slip < SLIPS; slip++)
                if (narrow_passes(slip) != (slip == SLIP_NONE))
                    fail_msg("slip %d in %s at %s", slip, type_name(type), label_shape(shapes[i]).text);
        }
    }
    pose(TYPE_I8, DATA_UNIFORM, (Shape){3, {100, 100, 20}});
    assert_true(narrow_passes(SLIP_NONE));
    for (int i = 0; i < 100; i += 7) {
        ((unsigned char *)(result + 101 * i))[0] ^= 1;
        assert_contains(judge().failure.text, label_printf("C[%d, %d] is", i, i).text);
        ((unsigned char *)(result + 101 * i))[0] ^= 1;
    }
}

static double scattered(int port, uint64_t line, uint64_t l) {
    return random_signed(random_bits((uint64_t)port, line), l);
}

static double positive(int port, uint64_t line, uint64_t l) {
    return fabs(scattered(port, line, l));
}

static double constant(int port, uint64_t line, uint64_t l) {
    (void)l;
    return positive(port, line, 0);
}

/* It cancels within 32 terms, and builds up in each sum of LANES. */
static double square_wave(int port, uint64_t line, uint64_t l) {
    return constant(port, line, l) * (port == 0 && l / 16 % 2 ? -0.99 : 1);
}

/* It too cancels at once, and builds up in each sum of ODD_LANES. */
static double cosine(int port, uint64_t line, uint64_t l) {
    return constant(port, line, l) * (port ? 1 : cos(2 * M_PI * (double)l / 88) + 1e-2);
}

static double wide(int port, uint64_t line, uint64_t l) {
    return ldexp(scattered(port, line, l), (int)(50 * scattered(port + 2, line, l)));
}

static double banded(int port, uint64_t line, uint64_t l) {
    return l < 500 ? positive(port, line, l) : 0;
}

static double subnormal(int port, uint64_t line, uint64_t l) {
    return 1e-20 * scattered(port, line, l);
}

static void every_order_passes_on_awkward_files_and_zeros_do_not(void **state) {
    (void)state;
    Pattern *const patterns[] = {positive, constant, square_wave, cosine, wide, banded, subnormal};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        uint64_t k = patterns[i] == subnormal ? 64 : 5000;
        pose_files(TYPE_F32, patterns[i], 34, 3, k);
        assert_true(passes(PLAIN) && passes(LANES) && passes(ODD_LANES) && passes(SPLIT_K));
        assert_false(passes(ZEROS) || passes(BF16));
        pose_files(TYPE_TF32, patterns[i], 5, 3, k);
        assert_true(passes(PLAIN) && passes(TF32_ROUNDED) && passes(TF32_TRUNCATED) && passes(TENSOR));
        assert_false(passes(ZEROS));
    }
}

static void shortcuts_fail_on_files(void **state) {
    (void)state;
    pose_files(TYPE_F32, scattered, 4, 4, 1 << 18);
    assert_true(passes(PLAIN));
    assert_false(passes(ZEROS) || passes(BF16) || passes(TF32_ROUNDED) || passes(SHORT));
    pose_files(TYPE_F32, positive, 20, 20, 1000);
    assert_false(passes(TF32_ROUNDED) || passes(SHORT));
    pose_files(TYPE_TF32, scattered, 20, 20, 1000);
    assert_false(passes(BF16) || passes(SHORT));
    pose_files(TYPE_BF16, scattered, 20, 20, 1000);
    assert_false(passes(SHORT));
}

static double fading(int port, uint64_t line, uint64_t l) {
    return ldexp(scattered(port, line, l), -(int)line / 2);
}

static void a_lost_row_or_column_shows_beside_larger_ones(void **state) {
    (void)state;
    enum { SIDE = 100 };
    pose_files(TYPE_F32, fading, SIDE, SIDE, 20);
    for (int lost = 2 * SIDE - 10; lost < 2 * SIDE; lost++) {
        assert_true(passes(PLAIN));
        for (int i = 0; i < SIDE; i++)
            result[lost % 2 ? lost / 2 * SIDE + i : i * SIDE + lost / 2] = 0;
        assert_int_equal(judge().failure.kind, ERROR_WRONG);
    }
}

static double drowned(int port, uint64_t line, uint64_t l) {
    return port ? 1 : l % 3 == 1 ? positive(port, line, l) : l % 3 ? -1e9 : 1e9;
}

static void a_limit_wider_than_the_answer_is_owned_up_to(void **state) {
    (void)state;
    pose_files(TYPE_F32, drowned, 2, 2, 30);
    multiply(PLAIN);
    Verdict verdict = judge();
    assert_true(error_ok(&verdict.failure) && verdict.caveat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tf32_cannot_pose_as_f32),
        cmocka_unit_test(tensor_cores_may_round_or_truncate),
        cmocka_unit_test(f32_cannot_pose_as_f64),
        cmocka_unit_test(one_wrong_entry_is_found_and_named),
        cmocka_unit_test(narrow_types_allow_their_own_rounding_and_no_slip),
        cmocka_unit_test(every_order_passes_on_awkward_files_and_zeros_do_not),
        cmocka_unit_test(shortcuts_fail_on_files),
        cmocka_unit_test(a_lost_row_or_column_shows_beside_larger_ones),
        cmocka_unit_test(a_limit_wider_than_the_answer_is_owned_up_to),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    problem_release(&problem);
    return failures;
}
