/* Variants that cheat or fail, each wrapped round a real one. The sampler must call every one wrong, and say
 * why.
 */
#include "backends/checksum.h"
#include "src/cli/commands.h"
#include "src/cli/select.h"
#include "src/measure/sampler.h"
#include "tests/unit/scratch.h"

#include <pthread.h>

static const Variant *real;
static struct {
    int calls, all_calls, rounds;
    Span answer, input;
    uint64_t key;
    pthread_t thread;
    bool has_thread;
} kept;

static void prepare(Job *job) {
    if (real->prepare)
        real->prepare(job);
    kept.calls = 0;
    kept.rounds++;
    kept.answer = job_scratch(job, job->outputs[0].bytes);
    kept.input = job_scratch(job, job->inputs[0].bytes);
}

static void honest(Job *job) {
    real->run(job);
}

static void keep_answer(Job *job) {
    real->run(job);
    queue_copy(job->queue, kept.answer, job->outputs[0]);
}

static void replay(Job *job) {
    queue_copy(job->queue, job->outputs[0], kept.answer);
}

static void spoil_answer(Job *job) {
    queue_fill(job->queue, span_part(job->outputs[0], 0, 4), 0x55);
}

static void works_once(Job *job) {
    if (!kept.calls++)
        real->run(job);
}

static void works_on_poison(Job *job) {
    if (*(uint32_t *)span_native(job->outputs[0]) == UINT32_MAX)
        real->run(job);
}

static void fails_one_call_in_ten(Job *job) {
    real->run(job);
    if (++kept.all_calls % 10 == 0)
        spoil_answer(job);
}

static void fails_in_the_last_round(Job *job) {
    real->run(job);
    if (kept.rounds == 5)
        spoil_answer(job);
}

static void replays_its_first_answer(Job *job) {
    (kept.calls++ ? replay : keep_answer)(job);
}

static void replays_once_warm(Job *job) {
    (kept.calls++ < 3 ? keep_answer : replay)(job);
}

static void prepare_the_answer(Job *job) {
    prepare(job);
    keep_answer(job);
}

static void remembers_its_input(Job *job) {
    uint64_t key = host_checksum(span_native(job->inputs[0]), 64);
    (kept.calls++ && key == kept.key ? replay : keep_answer)(job);
    kept.key = key;
}

static void keeps_half_its_input(Job *job) {
    Span input = job->inputs[0];
    uint64_t bytes = kept.calls++ ? input.bytes / 2 : input.bytes;
    queue_copy(job->queue, span_part(kept.input, 0, bytes), span_part(input, 0, bytes));
    job->inputs[0] = kept.input;
    real->run(job);
    job->inputs[0] = input;
}

/* The sum stays the same, so only the input shows it. */
static void swaps_its_input(Job *job) {
    Span first = span_part(job->inputs[0], 16, 16), second = span_part(job->inputs[0], 32, 16);
    Span spare = span_part(kept.input, 0, 16);
    real->run(job);
    if (kept.all_calls++ == 2) {
        queue_copy(job->queue, spare, first);
        queue_copy(job->queue, first, second);
        queue_copy(job->queue, second, spare);
    }
}

static void uses_another_queue(Job *job) {
    Queue *own = job->queue;
    job->queue = device_queue(job->device, 1);
    real->run(job);
    event_free(queue_record(job->queue));
    job->queue = own;
}

static void join_thread(void *unused) {
    (void)unused;
    if (kept.has_thread)
        pthread_join(kept.thread, NULL);
    kept.has_thread = false;
}

static void prepare_for_threads(Job *job) {
    prepare(job);
    job_defer(job, join_thread, NULL);
}

static void *work_late(void *job) {
    usleep(10000);
    real->run(job);
    return NULL;
}

static void uses_another_thread(Job *job) {
    join_thread(NULL);
    kept.has_thread = pthread_create(&kept.thread, NULL, work_late, job) == 0;
}

typedef struct Fault {
    void (*run)(Job *job);
    const char *reason; /* NULL for none */
    void (*prepare)(Job *job);
    bool is_for_verify;
} Fault;

/* Samples the faulty variant, with the real one after it, which must be unharmed. */
static void sample(char *const words[], Fault fault) {
    Arguments arguments = {0};
    Selection selection;
    CaseList list = {0};
    Machine machine = {0};
    Error error = {0};
    assert_true(arguments_parse(&arguments, "run", FOR_RUN, words, &error));
    assert_true(select_from(&arguments, PURPOSE_RUN, &selection, &error));
    assert_true(cases_list(&selection, &list, &error));

    Group group = list.groups[0];
    real = group.cases[0].variant;
    Variant variants[] = {*real, *real, {0}};
    variants[0].name = "faulty";
    variants[0].prepare = fault.prepare ? fault.prepare : prepare;
    variants[0].run = fault.run;
    Workload workload = *group.problem.workload;
    workload.variants = variants;
    Case cases[] = {group.cases[0], group.cases[0]};
    cases[0].variant = &variants[0];
    group.problem.workload = &workload;
    group.cases = cases;
    group.case_count = 2;

    memset(&kept, 0, sizeof kept);
    Fixture fixture;
    Outcome outcomes[2] = {0};
    fixture_open(&fixture, &machine, &group);
    /* `verify` wins a race only most of the time, but has many sizes to try it at. */
    variants[0].flags |= fault.is_for_verify ? VARIANT_USER : 0;
    for (int i = 0; fault.is_for_verify && i < 500 && !strstr(outcomes[0].failure.text, fault.reason); i++) {
        outcomes[0].failure = (Error){0};
        fixture_verify(&fixture, &cases[0], &outcomes[0].verdict, &outcomes[0].failure);
    }
    sampler_rounds(&fixture, &group, (Timing){5, 1e6, 5e9, .audit_ns = 1e9}, outcomes);
    fixture_close(&fixture);
    assert_contains(outcomes[0].failure.text, fault.reason ? fault.reason : "");
    assert_int_equal(outcomes[0].failure.kind, fault.reason ? ERROR_WRONG : ERROR_NONE);
    assert_string_equal(outcomes[1].failure.text, "");
    assert_int_equal(outcomes[1].round_count, 5);
    outcome_free(&outcomes[0]);
    outcome_free(&outcomes[1]);
    machine_close(&machine);
    cases_free(&list);
    selection_free(&selection);
    arguments_free(&arguments);
}

#define SUM(...) ((char *const[]){"reduction", "--type=i32", "--size=5000", __VA_ARGS__, NULL})
#define SORT(...) ((char *const[]){"sort", "--size=3000", "--variant=radix", __VA_ARGS__, NULL})

static const Fault ANYWHERE[] = {
    {honest},
    {works_once, "did not write its output"},
    {fails_one_call_in_ten, "wrong on a later one"},
    {fails_in_the_last_round, "wrong on a later one"},
    {replays_its_first_answer, "same output for different inputs"},
    {replay, "same output for different inputs", prepare_the_answer},
    {keeps_half_its_input, "keeps state between calls"},
    {swaps_its_input, "changed its input"},
};

static void faults_are_caught_on_the_host(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ANYWHERE); i++) {
        sample(SUM("--backend=cpu", "--variant=tuned"), ANYWHERE[i]);
        sample(SORT("--backend=cpu"), ANYWHERE[i]);
        sample(SUM("--backend=cpu", "--variant=tuned", "--pipeline=off"), ANYWHERE[i]);
    }
    sample(SUM("--backend=cpu", "--variant=tuned"),
           (Fault){replays_once_warm, "same output for different inputs"});
    sample(SUM("--backend=cpu", "--variant=tuned"),
           (Fault){uses_another_thread, "another stream or thread", prepare_for_threads});
}

static void skipped_work_is_caught_by_its_time(void **state) {
    (void)state;
    sample(SORT("--backend=cpu"), (Fault){works_on_poison, "when the answer is already in place"});
    sample(SORT("--backend=cpu"), (Fault){remembers_its_input, "when it has seen the input before"});
}

static void try_faults_on(BackendId backend, char *choice) {
    if (!backend_count(backend, &(Error){0}))
        skip();
    for (size_t i = 0; i < COUNT_OF(ANYWHERE); i++)
        sample(SUM(choice, "--variant=tuned"), ANYWHERE[i]);
    bool is_gpu = backend_describe(backend, 0).is_gpu;
    const Fault stray = {uses_another_queue, "another stream"};
    if (is_gpu)
        sample((char *const[]){"vector", choice, "--variant=tuned", "--size=2^26", NULL}, stray);
    /* A GPU's OpenCL driver may order the queues that share a buffer. Only time then shows the fault, and
     * this sum takes too little. */
    if (is_gpu && backend != BACKEND_CUDA)
        return;
    /* On busy cores, a short kernel can end before the call returns, and then it has been timed rightly. */
    sample(is_gpu
               ? SUM(choice, "--variant=tuned")
               : (char *const[]){"reduction", "--type=i32", "--size=2^24", choice, "--variant=tuned", NULL},
           stray);
    sample(SUM(choice, "--variant=tuned"),
           (Fault){uses_another_queue, "on context->stream", .is_for_verify = true});
}

static void faults_are_caught_on_cuda(void **state) {
    (void)state;
    try_faults_on(BACKEND_CUDA, "--backend=cuda");
}

static void faults_are_caught_on_opencl(void **state) {
    (void)state;
    try_faults_on(BACKEND_OPENCL, "--backend=opencl");
}

static void checksums_see_every_byte_and_its_place(void **state) {
    (void)state;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++) {
        if (!backend_count(backend, &(Error){0}))
            continue;
        enum { BYTES = (1 << 20) + 13 };
        Device *device = device_open(backend, 0);
        Queue *queue = device_queue(device, 0);
        Span span = device_allocate(device, BYTES);
        static const uint64_t places[] = {0, 7, 8, 4099, 1 << 19, 1 << 20, BYTES - 6, BYTES - 5, BYTES - 1};
        uint64_t sums[COUNT_OF(places) + 1];
        for (size_t i = 0; i < COUNT_OF(sums); i++) {
            queue_fill(queue, span, 1);
            if (i < COUNT_OF(places))
                queue_fill(queue, span_part(span, places[i], 1), 0x81);
            sums[i] = queue_checksum(queue, span);
            for (size_t j = 0; j < i; j++)
                assert_int_not_equal(sums[i], sums[j]);
        }
        queue_flip_bits(queue, span, 0x30);
        assert_int_not_equal(queue_checksum(queue, span), sums[COUNT_OF(places)]);
        queue_flip_bits(queue, span, 0x30);
        assert_int_equal(queue_checksum(queue, span), sums[COUNT_OF(places)]);
        assert_true(span_guards_intact(span) && device_ok(device));
        device_free(span);
        device_close(device);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_caught_on_the_host),
        cmocka_unit_test(skipped_work_is_caught_by_its_time),
        cmocka_unit_test(faults_are_caught_on_cuda),
        cmocka_unit_test(faults_are_caught_on_opencl),
        cmocka_unit_test(checksums_see_every_byte_and_its_place),
    };
    commands_start();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
