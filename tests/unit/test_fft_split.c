/* How the GPU's `tuned` takes an axis with large prime factors. */
#include "bench/fft/gpu/plan.h"
#include "tests/unit/scratch.h"

#include <math.h>

static Split split_for(uint64_t rows, uint64_t length, uint64_t columns) {
    DeviceInfo h200 = {BACKEND_CUDA, .is_gpu = true, .units = 132, .max_block = 1024,
                       .shared_bytes = 227 << 10};
    Problem problem = {workload_find("fft"), TYPE_F32};
    return split_fastest(&(Plan){&problem, &h200}, (Axis){rows, length, columns});
}

static uint64_t largest_prime_factor(uint64_t number) {
    uint64_t factor = 1;
    while (number > 1)
        for (factor++; number % factor == 0;)
            number /= factor;
    return factor;
}

static void a_split_takes_every_large_factor(void **state) {
    (void)state;
    for (uint64_t length = 17; length <= 8192; length += 7) {
        Split split = split_for(1 + length % 500, length, 1 + length % 3);
        uint64_t left = length;
        for (int i = 0; i < SPLIT_PASSES && split.lengths[i]; left /= split.lengths[i++])
            assert_int_equal(left % split.lengths[i], 0);
        assert_true(largest_prime_factor(left) <= 13);
    }
}

/* These lengths are in `verify --quick`, which so checks each kind of pass. */
static void each_kind_of_length_has_its_way(void **state) {
    (void)state;
    Split convolved = split_for(2, 61, 1), twice = split_for(2, 11663, 1);
    Split unrolled = split_for(2, 1088, 1), summed = split_for(2, 1184, 1);
    assert_true(!convolved.leftover && convolved.lengths[0] == 61);
    assert_true(unrolled.leftover == 1 && unrolled.lengths[0] == 1088);
    assert_true(summed.leftover == 37 && summed.lengths[0] == 1184);
    assert_true(!twice.leftover && twice.lengths[0] * twice.lengths[1] == 11663);
    assert_true(isinf(split_for(2, 11003, 1).ns));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_split_takes_every_large_factor),
        cmocka_unit_test(each_kind_of_length_has_its_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
