/* The plans of matmul's `tuned` and `emulated`, on descriptions of real cards. */
#include "bench/matmul/gpu/gpu.h"
#include "tests/unit/scratch.h"

#define CARD(isa_, capability_, units_, kib)                                                                 \
    {                                                                                                        \
        .info = {                                                                                            \
            BACKEND_CUDA,                                                                                    \
            .isa = (isa_),                                                                                   \
            .capability = (capability_),                                                                     \
            .units = (units_),                                                                               \
            .max_block = 1024,                                                                               \
            .shared_bytes = (kib) << 10                                                                      \
        }                                                                                                    \
    }

static Device t4 = CARD(ISA_SM75, 75, 40, 64), a100 = CARD(ISA_SM80, 80, 108, 163),
              rtx4090 = CARD(ISA_SM80, 89, 128, 99), h200 = CARD(ISA_SM90, 90, 132, 227),
              b200 = CARD(ISA_SM80, 100, 148, 227);
static Device *const cards[] = {&t4, &a100, &rtx4090, &h200, &b200};

static const Type types[] = {TYPE_F32, TYPE_F64, TYPE_TF32, TYPE_BF16};

static Problem pose(Type type, const char *size) {
    Problem problem = {workload_find("matmul"), type};
    Error error = {0};
    assert_true(shape_parse(size, &problem.shape, &error) && problem.workload->plan(&problem, &error));
    return problem;
}

static Plan own_choice(Device *card, Type type, const char *size) {
    Problem problem = pose(type, size);
    return matmul_plan(&(Job){&problem, card, .isa = card->info.isa, .config = CONFIG_AUTO},
                       &matmul_tuned_table);
}

static void assert_chooses(Device *card, Type type, const char *size, const char *name) {
    Plan plan = own_choice(card, type, size);
    assert_non_null(plan.config);
    assert_string_equal(matmul_cuda_configs.name((int)(plan.config - matmul_tuned_table.configs)).text, name);
}

/* Configurations with this much of C for a multiprocessor were within 3% of each other on an H200. */
static void assert_large_tile(Type type, const char *size, const Family *family) {
    Plan plan = own_choice(&h200, type, size);
    assert_ptr_equal(plan.config->family, family);
    assert_true(plan.tile_m * plan.config->tile_n * plan.config->occupancy >= 128 * 128);
    assert_int_equal(plan.split_k.count, 1);
}

static void a_large_square_takes_a_large_tile(void **state) {
    (void)state;
    const Type on_wgmma[] = {TYPE_TF32, TYPE_BF16, TYPE_F16, TYPE_E4M3, TYPE_I8};
    const char *const sizes[] = {"4096", "8192"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_large_tile(TYPE_F32, sizes[i], &matmul_fma);
        assert_large_tile(TYPE_F64, sizes[i], &matmul_dmma);
        for (size_t type = 0; type < COUNT_OF(on_wgmma); type++)
            assert_large_tile(on_wgmma[type], sizes[i], &matmul_wgmma);
    }
}

static void a_card_takes_only_the_tensor_cores_that_it_has(void **state) {
    (void)state;
    assert_null(own_choice(&t4, TYPE_BF16, "4096").config);
    assert_null(own_choice(&t4, TYPE_TF32, "4096x1x4096").config);
    assert_ptr_equal(own_choice(&t4, TYPE_F64, "4096").config->family, &matmul_fma);
    assert_ptr_equal(own_choice(&rtx4090, TYPE_F64, "4096").config->family, &matmul_fma);
    assert_ptr_equal(own_choice(&rtx4090, TYPE_BF16, "4096").config->family, &matmul_mma);
    assert_ptr_equal(own_choice(&a100, TYPE_F64, "4096").config->family, &matmul_mma);
    assert_ptr_equal(own_choice(&b200, TYPE_BF16, "4096").config->family, &matmul_mma);
}

static void the_narrowest_types_have_kernels_where_the_card_does(void **state) {
    (void)state;
    assert_chooses(&rtx4090, TYPE_E4M3, "4096", "mma-128x128x64");
    assert_chooses(&a100, TYPE_I8, "4096", "mma-128x128x64");
    assert_null(own_choice(&a100, TYPE_E4M3, "4096").config);
    assert_non_null(own_choice(&rtx4090, TYPE_I8, "1").config);
}

static void a_tile_takes_the_shape_of_a_narrow_product(void **state) {
    (void)state;
    assert_chooses(&h200, TYPE_F32, "5000x7x3000", "narrow-128x8x32");
    assert_chooses(&h200, TYPE_F32, "7x5000x3000", "narrow-8x128x32");
    for (size_t type = 0; type < COUNT_OF(types); type++)
        assert_chooses(&h200, types[type], "4096x1x4096", "gemv-4x4x512");
}

static void a_tile_is_as_short_as_a_few_rows(void **state) {
    (void)state;
    assert_int_equal(own_choice(&h200, TYPE_BF16, "9x14336x4096").tile_m, 16);
    assert_int_equal(own_choice(&h200, TYPE_BF16, "76x14336x4096").tile_m, 80);
}

static void a_wave_that_is_a_third_empty_is_streamed(void **state) {
    (void)state;
    assert_int_not_equal(own_choice(&h200, TYPE_F64, "216x5680x6688").share, 0);
}

/* Two of the blocks with an extra tile may share a multiprocessor. Such plans took 20% longer than others. */
static void paired_persistent_blocks_are_not_left_with_a_half_empty_wave(void **state) {
    (void)state;
    const char *const sizes[] = {"264x6040x200", "432x5824x240", "6152x432x192", "896x2824x200"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Plan plan = own_choice(&h200, TYPE_F32, sizes[i]);
        assert_false(plan.config->family->is_hopper && plan.config->occupancy == 2 && !plan.share);
    }
}

static void a_small_c_with_a_long_k_fills_the_card(void **state) {
    (void)state;
    for (size_t type = 0; type < COUNT_OF(types); type++) {
        Plan plan = own_choice(&h200, types[type], "64x64x1000000");
        assert_true(plan.tiles * plan.split_k.count > (uint64_t)h200.info.units / 2);
    }
}

static void assert_forced_plans_are_sound(Device *card, Problem problem, const ConfigTable *table) {
    Product product = matmul_product(&problem);
    for (int index = 0; index < table->count; index++) {
        const Config *config = &table->configs[index];
        if (!matmul_config_allows(config, &problem, &card->info, card->info.isa))
            continue;
        Plan plan = matmul_plan(&(Job){&problem, card, .isa = card->info.isa, .config = index}, table);
        SplitK split = plan.split_k;
        assert_ptr_equal(plan.config, config);
        assert_true(plan.tiles * plan.tile_m * config->tile_n >= product.m * product.n);
        assert_true((split.count - 1) * split.length < product.k && product.k <= split.count * split.length);
        assert_true(split.length % config->tile_k == 0 && plan.tiles % config->cluster == 0);
        assert_true(plan.sharers == 1 ||
                    (plan.sharers == split.count && plan.sharers * config->cluster <= 8));
        uint64_t wave = matmul_wave(&(Job){&problem, card}, config),
                 iterations = split.length / config->tile_k;
        assert_true(!plan.share || (split.count == 1 && plan.share < iterations &&
                                    wave * plan.share >= plan.tiles % wave * iterations));
        assert_true(split.count == 1 || split.count * problem.outputs[0].bytes < 64 << 20);
    }
}

static void a_forced_configuration_covers_the_product_with_no_empty_split(void **state) {
    (void)state;
    const char *const sizes[] = {"1", "129", "3x2x100001", "257x513x4099", "70001x3x5", "40x40x2^24", "8191"};
    for (size_t card = 0; card < COUNT_OF(cards); card++) {
        for (size_t size = 0; size < COUNT_OF(sizes); size++) {
            for (size_t type = 0; type < COUNT_OF(types); type++)
                assert_forced_plans_are_sound(cards[card], pose(types[type], sizes[size]),
                                              &matmul_tuned_table);
            assert_forced_plans_are_sound(cards[card], pose(TYPE_F32, sizes[size]), &matmul_emulated_table);
        }
    }
}

static bool is_chosen_somewhere(const Words *sizes, const ConfigTable *table, int index, Type type) {
    for (size_t i = 0; i < sizes->count; i++) {
        Problem problem = pose(type, sizes->items[i]);
        for (Isa isa = ISA_SM75; isa <= ISA_SM90; isa++)
            if (matmul_plan(&(Job){&problem, &h200, .isa = isa, .config = CONFIG_AUTO}, table).config ==
                &table->configs[index])
                return true;
    }
    return false;
}

static void assert_all_chosen(const Words *sizes, const ConfigTable *table, const ConfigList *list) {
    for (int index = 0; index < table->count; index++) {
        const Config *config = &table->configs[index];
        /* Off the tensor cores, tf32 runs the kernel of f32. */
        bool tf32_is_f32 = config->family->lowest_isa < ISA_SM80;
        for (const Type *type = types; type < types + COUNT_OF(types); type++)
            if (config->types & 1U << *type && !(*type == TYPE_TF32 && tf32_is_f32) &&
                !is_chosen_somewhere(sizes, table, index, *type))
                fail_msg("no size reaches %s in %s", list->name(index).text, type_name(*type));
    }
}

/* How the sums of one of Hopper's kernels reach C. */
typedef enum Ending { STREAMED, SHARED, SPLIT, RAGGED, WHOLE, ENDINGS } Ending;

static void assert_all_endings(const Words *sizes, Type type) {
    unsigned seen = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        Problem problem = pose(type, sizes->items[i]);
        Plan plan = own_choice(&h200, type, sizes->items[i]);
        Ending ending = plan.share                       ? STREAMED
                        : plan.sharers > 1               ? SHARED
                        : plan.split_k.count > 1         ? SPLIT
                        : matmul_product(&problem).n % 4 ? RAGGED
                                                         : WHOLE;
        seen |= (unsigned)plan.config->family->is_hopper << ending;
    }
    assert_int_equal(seen, (1 << ENDINGS) - 1);
}

/* It forces no configuration, and is what the sanitizers run. */
static void a_quick_verify_reaches_every_kernel(void **state) {
    (void)state;
    Words sizes = {0};
    words_split(&sizes, workload_find("matmul")->sizes(&(Problem){0}, true).verify_quick, ',');
    assert_all_chosen(&sizes, &matmul_tuned_table, &matmul_cuda_configs);
    assert_all_chosen(&sizes, &matmul_emulated_table, &matmul_emulated_configs);
    for (size_t type = 0; type < COUNT_OF(types); type++)
        assert_all_endings(&sizes, types[type]);
    words_free(&sizes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_square_takes_a_large_tile),
        cmocka_unit_test(a_card_takes_only_the_tensor_cores_that_it_has),
        cmocka_unit_test(the_narrowest_types_have_kernels_where_the_card_does),
        cmocka_unit_test(a_tile_takes_the_shape_of_a_narrow_product),
        cmocka_unit_test(a_tile_is_as_short_as_a_few_rows),
        cmocka_unit_test(a_wave_that_is_a_third_empty_is_streamed),
        cmocka_unit_test(paired_persistent_blocks_are_not_left_with_a_half_empty_wave),
        cmocka_unit_test(a_small_c_with_a_long_k_fills_the_card),
        cmocka_unit_test(a_forced_configuration_covers_the_product_with_no_empty_split),
        cmocka_unit_test(a_quick_verify_reaches_every_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
