/* The kernel cache, the compiler's targets, and what stand-ins for CUDA cards show without a GPU. */
#include "backends/nvrtc.h"
#include "base/memory.h"
#include "src/cli/commands.h"
#include "src/cli/select.h"
#include "tests/unit/scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

static CacheKey key_of(const char *first, const char *second) {
    CacheKey key = {{0}};
    cache_key_add(&key, first);
    cache_key_add(&key, second);
    return key;
}

static bool is_cached(CacheKey key) {
    Text code = {0};
    bool found = kernel_cache_read(key, &code);
    text_free(&code);
    return found;
}

static void age(CacheKey key, time_t seconds) {
    Label path = label_printf("cache/%016llx%016llx.kernel", (unsigned long long)key.words[0],
                              (unsigned long long)key.words[1]);
    struct timespec then = {time(NULL) - seconds};
    assert_int_equal(utimensat(AT_FDCWD, path.text, (struct timespec[]){then, then}, 0), 0);
}

static void the_cache_drops_what_was_used_longest_ago(void **state) {
    (void)state;
    setenv("GPUBENCH_CACHE", "cache", 1);
    Text code = {0};
    text_append(&code, "%1000s", "");
    const CacheKey keys[] = {key_of("ab", "c"), key_of("a", "bc"), key_of("c", "ab")};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_false(is_cached(keys[i]));
        assert_true(kernel_cache_write(keys[i], &code, &(Error){0}));
        age(keys[i], 300 - 100 * (time_t)i);
    }
    assert_int_equal(close(creat("cache/notes.kernel", 0666)), 0);
    assert_true(is_cached(keys[0]));
    kernel_cache_trim(2500);
    assert_true(is_cached(keys[0]) && !is_cached(keys[1]) && is_cached(keys[2]));
    kernel_cache_trim(0);
    assert_false(is_cached(keys[0]));
    assert_int_equal(access("cache/notes.kernel", F_OK), 0);
    text_free(&code);
}

static const Module sample = {"sample.cu", "extern \"C\" __global__ void keep(float *out) {\n"
                                           "    __shared__ float values[COUNT];\n"
                                           "    values[threadIdx.x] = out[threadIdx.x];\n"
                                           "    __syncthreads();\n"
                                           "    out[threadIdx.x] = values[(int)out[0]];\n"
                                           "}\n"};

static void need_compiler(void) {
    if (!HAVE_CUDA)
        skip();
    assert_true(nvrtc_load(&(Error){0}));
}

static void cards_get_their_own_code_or_ptx(void **state) {
    (void)state;
    need_compiler();
    /* The cache cannot be written, which must only cost time. */
    setenv("GPUBENCH_CACHE", "/dev/null/cache", 1);
    for (int capability = 80; capability <= 90; capability += 10) {
        const Binary *binary = binary_get(&sample, "COUNT=300", capability);
        assert_int_equal(binary_static_shared_bytes(binary, "keep"), 1200);
        assert_false(error_ok(&binary->cache_failure));
    }
    assert_memory_equal(binary_get(&sample, "COUNT=1", 99)->code.data, "\177ELF", 4);
    assert_contains(binary_get(&sample, "COUNT=1", 500)->code.data, ".visible .entry keep");
    assert_int_equal(binary_get(&sample, "COUNT=1", 20)->failure.kind, ERROR_LIMIT);
    assert_contains(binary_get(&sample, "", 90)->failure.text, "sample.cu(2): error: identifier \"COUNT\"");
}

static void prepare_sample(Job *job) {
    job->state = job_kernel(job, &sample, "keep", "COUNT=1024");
}

/* With the 4 KiB that it declares, this is a byte too much for an RTX 3090. */
static void run_sample(Job *job) {
    JOB_LAUNCH(job, job->state, ((Grid){{1}, {32}, (95 << 10) + 1}), ARG_SPAN(job->outputs[0]));
}

static void too_much_shared_memory_is_found(void **state) {
    (void)state;
    need_compiler();
    for (int capability = 80; capability <= 86; capability += 6) {
        DeviceInfo card;
        assert_true(stand_in_describe(capability, &card));
        const Variant variant = {"sample", "", ON_CUDA, 0, prepare_sample, run_sample};
        Group group = {
            {workloads[0], TYPE_F32}, .device = &card, .cases = &(Case){&variant}, .case_count = 1};
        binary_get(&sample, "COUNT=1024", capability);
        Rehearsal rehearsal = {.launches = true};
        rehearsal_add_cases(&rehearsal, &(CaseList){.groups = &group, .group_count = 1});
        assert_int_equal(rehearsal.misfit.kind, capability == 86 ? ERROR_SYSTEM : ERROR_NONE);
        free(rehearsal.binaries.items);
    }
}

static bool is_reached(const CaseList *list, const ConfigList *configs, int index) {
    Label name = configs->name(index);
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++)
        for (const Case *one = group->cases; one < group->cases + group->case_count; one++)
            if (one->variant->configs == configs && one->config && strcmp(one->config, name.text) == 0 &&
                config_find(configs, name.text, &group->problem, group->device, one->isa) == index)
                return true;
    return false;
}

static void verify_reaches_every_configuration(void **state) {
    (void)state;
    need_compiler(); /* the stand-ins are CUDA's, and some configurations are for GPUs alone */
    static DeviceInfo cards[4];
    static const int capabilities[] = {75, 80, 86, 90};
    for (size_t i = 0; i < COUNT_OF(cards); i++)
        assert_true(stand_in_describe(capabilities[i], &cards[i]));
    stand_in_install(cards, COUNT_OF(cards));
    Arguments arguments = {0};
    Selection selection;
    CaseList list = {0};
    Error error = {0};
    assert_true(
        arguments_parse(&arguments, "verify", FOR_VERIFY, (char *const[]){"--device=all", NULL}, &error));
    assert_true(select_from(&arguments, PURPOSE_VERIFY, &selection, &error));
    assert_true(cases_list(&selection, &list, &error));
    unsigned present = 0, tried = 0;
    for (size_t i = 0; i < list.device_count; i++)
        present |= 1U << list.devices[i].backend;
    for (const Workload *const *workload = workloads; *workload; workload++) {
        for (const Variant *variant = (*workload)->variants; variant->name; variant++) {
            const ConfigList *configs = variant->backends & present ? variant->configs : NULL;
            for (int index = 0; configs && configs->name(index).text[0]; index++, tried++)
                if (!is_reached(&list, configs, index))
                    fail_msg("verify never runs %s %s as %s (candidate %d)", (*workload)->name, variant->name,
                             configs->name(index).text, index);
        }
    }
    assert_in_range(tried, 20, 10000);
    cases_free(&list);
    selection_free(&selection);
    arguments_free(&arguments);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_drops_what_was_used_longest_ago),
        cmocka_unit_test(cards_get_their_own_code_or_ptx),
        cmocka_unit_test(too_much_shared_memory_is_found),
        cmocka_unit_test(verify_reaches_every_configuration),
    };
    commands_start();
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
