/* On a user's array, the checker must pass a rounded transform, and fail less precision or a lost part. */
#include "base/random.h"
#include "bench/fft/fft.h"
#include "tests/unit/scratch.h"

#include <complex.h>
#include <math.h>

typedef enum Fault { NONE, COARSE, ZEROS, LAST_INPUT, LAST_OUTPUT, LAST_ROW, FAULTS } Fault;

enum { WIDTH = 12, HEIGHT = 8, BATCH = 3, POINTS = WIDTH * HEIGHT * BATCH };

static bool is_lost(Fault fault, int point) {
    return fault == ZEROS || (fault == LAST_OUTPUT && point == POINTS - 1) ||
           (fault == LAST_ROW && point >= POINTS - WIDTH);
}

/* As in tf32, or for f64 as in f32. */
static double coarsened(Type type, double value) {
    int shift = value == 0 ? 0 : (type == TYPE_F32 ? 10 : 23) - ilogb(value);
    return ldexp(rint(ldexp(value, shift)), -shift);
}

/* One image's transform by its definition, so that the checker's own reference is tested too. */
static void transform_image(long double complex *image, int sign) {
    long double complex bins[WIDTH * HEIGHT] = {0};
    for (int k = 0; k < WIDTH * HEIGHT; k++)
        for (int n = 0; n < WIDTH * HEIGHT; n++) {
            int phase = k % WIDTH * (n % WIDTH) * HEIGHT + k / WIDTH * (n / WIDTH) * WIDTH;
            bins[k] += image[n] * cexpl(sign * 2 * M_PIl * I * (phase % (WIDTH * HEIGHT)) / (WIDTH * HEIGHT));
        }
    for (int k = 0; k < WIDTH * HEIGHT; k++)
        image[k] = sign > 0 ? bins[k] / (WIDTH * HEIGHT) : bins[k];
}

/* At this height the default radius is 1, so the filter removes only the mean. */
static void filter_image(long double complex *image) {
    long double complex sum = 0;
    for (int n = 0; n < WIDTH * HEIGHT; n++)
        sum += image[n];
    for (int n = 0; n < WIDTH * HEIGHT; n++)
        image[n] -= sum / (WIDTH * HEIGHT);
}

static void answer(const Problem *problem, FftOp op, Fault fault, void *output) {
    long double complex data[POINTS] = {0};
    for (int i = 0; i < POINTS - (fault == LAST_INPUT); i++) {
        double value = fft_value(problem->type, problem->source->arrays[0].data, (uint64_t)i);
        data[i] = fault == COARSE ? coarsened(problem->type, value) : value;
    }
    for (int first = 0; first < POINTS; first += WIDTH * HEIGHT) {
        if (op == FFT_HIGHPASS)
            filter_image(data + first);
        else
            transform_image(data + first, op == FFT_FORWARD ? -1 : 1);
    }
    for (int i = 0; i < POINTS; i++) {
        Complex value =
            is_lost(fault, i) ? (Complex){0} : (Complex){(double)creall(data[i]), (double)cimagl(data[i])};
        if (op == FFT_HIGHPASS)
            fft_set_value(problem->type, output, (uint64_t)i, value.re);
        else
            fft_set_complex(problem->type, output, (uint64_t)i, value);
    }
}

/* The first image is noise of size `first`, and the others of size `rest`. */
static Verdict judge(Type type, FftOp op, double first, double rest, Fault fault) {
    double input[POINTS], output[2 * POINTS];
    for (uint64_t i = 0; i < POINTS; i++)
        fft_set_value(type, input, i, random_signed(1, i) * (i < POINTS / BATCH ? first : rest));
    Source source = {.arrays = {{type, .shape = {3, {BATCH, HEIGHT, WIDTH}}, .data = input}}};
    Problem problem = {workload_find("fft"),
                       type,
                       {3, {WIDTH, HEIGHT, BATCH}},
                       {[FFT_SETTING_OP] = {op}, [FFT_SETTING_BATCH] = {1}},
                       .source = &source};
    Error error = {0};
    assert_true(problem.workload->plan(&problem, &error) && problem.workload->fill(&problem, &error));
    answer(&problem, op, fault, output);
    Verdict verdict = {0};
    fft_check(&problem, (const void *const[]){output}, &verdict);
    problem_release(&problem);
    return verdict;
}

static void assert_only_faults_fail(Type type, FftOp op, double first, double rest) {
    for (Fault fault = NONE; fault < FAULTS; fault++) {
        Verdict verdict = judge(type, op, first, rest, fault);
        assert_int_equal(verdict.failure.kind, fault == NONE ? ERROR_NONE : ERROR_WRONG);
        assert_null(verdict.caveat);
    }
}

static void faults_show_at_any_scale(void **state) {
    (void)state;
    for (FftOp op = FFT_FORWARD; op <= FFT_HIGHPASS; op++) {
        assert_only_faults_fail(TYPE_F32, op, 1, 1);
        assert_only_faults_fail(TYPE_F32, op, 1e33, 1e33);
        assert_only_faults_fail(TYPE_F32, op, 1e-37, 1e-37);
        assert_only_faults_fail(TYPE_F64, op, 1e303, 1e303);
        assert_only_faults_fail(TYPE_F64, op, 1e-310, 1e-310);
    }
}

static void a_loud_transform_does_not_hide_a_quiet_one(void **state) {
    (void)state;
    assert_only_faults_fail(TYPE_F32, FFT_FORWARD, 1e10, 1e-10);
    assert_only_faults_fail(TYPE_F64, FFT_INVERSE, 1e100, 1e-100);
}

static void a_limit_wider_than_an_answer_is_owned_up_to(void **state) {
    (void)state;
    assert_non_null(judge(TYPE_F32, FFT_INVERSE, 1e-43, 1e-43, NONE).caveat);
    assert_non_null(judge(TYPE_F32, FFT_HIGHPASS, 1e10, 1, NONE).caveat);
    assert_null(judge(TYPE_F32, FFT_FORWARD, 1, 0, NONE).caveat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_show_at_any_scale),
        cmocka_unit_test(a_loud_transform_does_not_hide_a_quiet_one),
        cmocka_unit_test(a_limit_wider_than_an_answer_is_owned_up_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
