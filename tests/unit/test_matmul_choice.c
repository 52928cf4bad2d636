/* The kernels that matmul's `tuned` chooses. */
#include "bench/matmul/gpu.h"
#include "tests/unit/scratch.h"

static Device h200 = {
    .info = {BACKEND_CUDA, .is_gpu = true, .units = 132, .max_block = 1024, .shared_bytes = 227 << 10}};

static Way way_for(Type type, Isa isa, bool is_emulated, const char *size) {
    Problem problem = {workload_find("matmul"), type};
    Error error = {0};
    assert_true(shape_parse(size, &problem.shape, &error));
    Job job = {&problem, &h200, .isa = isa};
    if (!problem.workload->plan(&problem, &error) || (!is_emulated && matmul_is_thin(&job)))
        return (Way){0};
    return is_emulated ? matmul_tensor_way(&job) : matmul_tuned_way(&job);
}

static void a_tile_takes_the_shape_of_a_narrow_product(void **state) {
    (void)state;
    Way tall = way_for(TYPE_F32, ISA_SM90, false, "5000x7x3000");
    Way wide = way_for(TYPE_F32, ISA_SM90, false, "7x5000x3000");
    assert_true(tall.width == 8 && !tall.layouts[0].is_transposed && tall.slices.count > 1);
    assert_true(wide.height == 8 && !wide.layouts[0].is_transposed && wide.slices.count > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_takes_the_shape_of_a_narrow_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
