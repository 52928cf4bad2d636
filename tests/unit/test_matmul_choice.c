/* The kernel that matmul's `tuned` takes depends on the shape, so `verify` checks only those that its sizes
 * reach. */
#include "bench/matmul/gpu.h"
#include "tests/unit/scratch.h"

extern const Module matmul_tuned_module, matmul_narrow_module, matmul_mma_module, matmul_wgmma_module;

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

static bool is_reached(const Words *sizes, const Module *module, const char *set) {
    for (size_t i = 0; i < sizes->count; i++)
        for (const Type *type = workload_find("matmul")->types; *type != TYPE_NONE; type++)
            for (Isa isa = ISA_SM75; isa <= ISA_SM90; isa++)
                for (int is_emulated = 0; is_emulated <= (*type == TYPE_F32); is_emulated++) {
                    Way way = way_for(*type, isa, is_emulated, sizes->items[i]);
                    if (way.module == module && strcmp(way.set.text, set) == 0)
                        return true;
                }
    return false;
}

static void assert_all_reached(const char *list) {
    const Module *modules[] = {&matmul_tuned_module, &matmul_narrow_module, &matmul_mma_module,
                               &matmul_wgmma_module};
    Words sizes = {0};
    words_split(&sizes, list, ',');
    int missed = 0;
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        const Module *module = modules[i];
        for (int set = 0; set < module->set_count; set++) {
            bool can_run = module->fatbin || (module->source && !strstr(module->sets[set], "BF16"));
            if (!can_run || is_reached(&sizes, module, module->sets[set]))
                continue;
            print_error("no size reaches %s with %s\n", module->name, module->sets[set]);
            missed++;
        }
    }
    words_free(&sizes);
    assert_int_equal(missed, 0);
}

static void verify_reaches_every_kernel(void **state) {
    (void)state;
    Sizes sizes = workload_find("matmul")->sizes(&(Problem){0}, true);
    assert_all_reached(sizes.verify);
    assert_all_reached(sizes.verify_quick);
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
        cmocka_unit_test(verify_reaches_every_kernel),
        cmocka_unit_test(a_tile_takes_the_shape_of_a_narrow_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
