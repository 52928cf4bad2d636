/* How the GPU's `tuned` divides an axis among passes, and a pass among threads. */
#include "backends/nvrtc.h"
#include "backends/stand_in.h"
#include "base/random.h"
#include "bench/fft/gpu/plan.h"
#include "tests/unit/scratch.h"

static const DeviceInfo h200 = {BACKEND_CUDA, .is_gpu = true, .units = 132, .max_block = 1024,
                                .shared_bytes = 227 << 10};
static const DeviceInfo small = {BACKEND_OPENCL, .is_gpu = true, .units = 8, .max_block = 256,
                                 .shared_bytes = 32 << 10};

/* The caller frees its steps. */
static Plan plan_for(const DeviceInfo *device, Type type, Axis axis) {
    static Problem problem;
    static Error error;
    problem = (Problem){workload_find("fft"), type, {2, {axis.inner, axis.length}}};
    Plan plan = {&problem, device, &error};
    axis_add(&plan, axis);
    assert_true(error_ok(&error));
    return plan;
}

static void any_axis_is_covered_by_passes_that_fit(void **state) {
    (void)state;
    for (uint64_t draw = 0; draw < 400; draw++) {
        const DeviceInfo *device = draw % 2 ? &h200 : &small;
        uint64_t length = 2 + random_bits(1, draw) % (UINT64_C(8) << draw % 17);
        Axis axis = {1 + random_bits(2, draw) % 300, length, draw % 3 ? 1 : 5};
        Plan plan = plan_for(device, draw % 5 ? TYPE_F32 : TYPE_F64, axis);
        uint64_t product = 1;
        for (const Step *step = plan.steps; step < plan.steps + plan.step_count; step++) {
            assert_in_range(step->grid.threads[0], 1,
                            size_min(step->tile.config->threads, (uint64_t)device->max_block));
            assert_in_range(step->grid.shared_bytes, 1, device->shared_bytes);
            product = step->pass.write_stride == axis.inner ? step->pass.length : product * step->pass.length;
        }
        if (plan.steps->given_factors.bytes)
            assert_in_range(product, 2 * length - 1, 3 * length);
        else
            assert_int_equal(product, length);
        free(plan.steps);
    }
}

static void assert_configs(Axis axis, const char *expected) {
    Plan plan = plan_for(&h200, TYPE_F32, axis);
    Text found = {0};
    for (const Step *step = plan.steps; step < plan.steps + plan.step_count; step++)
        text_append_item(&found, " ",
                         label_printf("%u:%s", step->pass.length,
                                      fft_config_name((int)(step->tile.config - fft_configs)).text)
                             .text);
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
    free(plan.steps);
}

/* Tiles of these shapes were the fastest on an H200. */
static void powers_of_two_get_their_fastest_tiles(void **state) {
    (void)state;
    assert_configs((Axis){32768, 1024, 1}, "1024:rows-p16-t128");
    assert_configs((Axis){8192, 8192, 1}, "8192:rows-p32-t256");
    assert_configs((Axis){512, 512, 1}, "512:rows-p8-t128");
    assert_configs((Axis){128, 1 << 20, 1}, "1024:columns-p32-t256 1024:columns-p32-t256");
    assert_configs((Axis){1, 1 << 24, 1}, "256:columns-p16-t256 256:columns-p16-t256 256:columns-p16-t256");
    assert_configs((Axis){1, 4096, 4096}, "4096:columns-p16-t1024");
    assert_configs((Axis){1, 8192, 8192}, "128:columns-p16-t256 64:columns-p16-t256");
}

static void assert_lengths(uint64_t length, const char *expected) {
    Plan plan = plan_for(&h200, TYPE_F32, (Axis){2, length, 1});
    Text found = {0};
    for (const Step *step = plan.steps; step < plan.steps + plan.step_count; step++)
        text_append_item(&found, " ",
                         label_printf("%u%s", step->pass.length, step->chirp.bytes ? " convolved" : "").text);
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
    free(plan.steps);
}

/* These lengths are in `verify --quick`, which so checks each way. */
static void each_kind_of_length_has_its_way(void **state) {
    (void)state;
    assert_lengths(17 * 64, "1088");
    assert_lengths(2 * 61, "122 convolved");
    assert_lengths(107 * 109, "109 convolved 107 convolved");
    assert_lengths(11003, "192 128 192 128");
}

/* On a stand-in for an H100. The caller releases the job. */
static const Plan *prepare(Job *job, const char *size, uint64_t dims, uint64_t batch) {
    static Problem problem;
    problem = (Problem){workload_find("fft"), TYPE_F32};
    problem.settings[FFT_SETTING_DIMS] = (Setting){2 - dims};
    problem.settings[FFT_SETTING_BATCH] = (Setting){batch};
    assert_true(shape_parse(size, &problem.shape, &(Error){0}) &&
                problem.workload->plan(&problem, &(Error){0}));
    job->problem = &problem;
    job->config = CONFIG_AUTO;
    job->outputs[0].bytes = problem.outputs[0].bytes;
    fft_gpu_tuned_prepare(job);
    assert_true(job_ok(job));
    return job->state;
}

static void large_problems_take_fewer_trips_to_memory(void **state) {
    (void)state;
    static const struct {
        const char *size;
        uint64_t dims, batch, fold;
        bool is_untimed, is_fused;
    } cases[] = {{"4096", 2, 1, 8},
                 {"8192", 2, 1, 4},
                 {"1024", 2, 1, 0},
                 {"2^18", 1, 128, 0, false, true},
                 {"2^18", 1, 2, 0},
                 {"2^22", 1, 16, 0},
                 /* `verify --quick` has these. */
                 {"256x1026", 2, 2, 6, true},
                 {"2^16", 1, 2, 0, true, true}};
    DeviceInfo card;
    if (!nvrtc_load(&(Error){0}))
        skip();
    assert_true(stand_in_describe(90, &card));
    Device *device = stand_in_open(&card);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Job job = {.device = device, device_queue(device, 0), .is_untimed = cases[i].is_untimed};
        const Plan *plan = prepare(&job, cases[i].size, cases[i].dims, cases[i].batch);
        assert_int_equal(plan->steps->factor.axis.fold, cases[i].fold);
        assert_int_equal(plan->fused != NULL, cases[i].is_fused);
        assert_true(plan->step_count == 2 || cases[i].batch == 16);
        job_release(&job);
    }
    device_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_axis_is_covered_by_passes_that_fit),
        cmocka_unit_test(powers_of_two_get_their_fastest_tiles),
        cmocka_unit_test(each_kind_of_length_has_its_way),
        cmocka_unit_test(large_problems_take_fewer_trips_to_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
