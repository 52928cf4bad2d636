#include "src/check/burn/products.h"

#include "base/memory.h"
#include "src/check/device_test.h"

#include <inttypes.h>
#include <stdlib.h>

void operands_free(Operands *operands) {
    for (int set = 0; set < PRODUCT_DATA_SETS; set++)
        problem_release(&operands->sets[set]);
    *operands = (Operands){0};
}

static bool operands_fill(Operands *operands, const Problem *problem, Error *error) {
    if (operands->is_filled && problems_equal(problem, operands->sets))
        return true;
    operands_free(operands);
    for (int set = 0; set < PRODUCT_DATA_SETS && error_ok(error); set++) {
        operands->sets[set] = *problem;
        operands->sets[set].seed += (uint64_t)set;
        problem->workload->fill(&operands->sets[set], error);
    }
    return operands->is_filled = error_ok(error);
}

/* Tensor cores draw the most power. They would finish a cube so fast that comparing it took a seventh of the
 * time, so their product is four times as deep. */
static void choose(Products *products, const Device *device, const char *size) {
    const DeviceInfo *info = &device->info;
    bool has_tensor_cores = info->backend == BACKEND_CUDA && info->isa >= ISA_SM80;
    products->type = has_tensor_cores ? "bf16" : "f32";
    products->size = size                                           ? size
                     : !info->is_gpu                                ? "256"
                     : info->uses_host_memory                       ? "2048"
                     : has_tensor_cores && device->budget > 1 << 30 ? "4096x4096x16384"
                                                                    : "4096";
}

int products_threads(const Products *products) {
    return products->one && products->one->threads ? products->one->threads : 1;
}

static void prepare_job(Products *products, int set, const Problem *filled) {
    Device *device = products->comparer.device;
    const Case *one = products->one;
    Job *job = &products->jobs[set];
    *job = (Job){products->problem,          device,
                 products->comparer.queue,   .outputs = {products->output},
                 products_threads(products), .isa = one->isa};
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        job->inputs[port] = products->inputs[set][port];
        queue_upload(job->queue, job->inputs[port], filled->inputs[port].data);
    }
    job_prepare(job, one->variant, one->config);
}

static void check_first_product(Products *products, int set, const Problem *filled) {
    Job *job = &products->jobs[set];
    void *result = job_ok(job) ? memory_bulk(products->output.bytes) : NULL;
    if (!result) {
        error_set(&job->device->error, ERROR_LIMIT, "the host has no room for a product");
        return;
    }
    device_enter(job->device, job->threads);
    queue_fill(job->queue, products->output, 0xff);
    products->one->variant->run(job);
    queue_copy(job->queue, products->checked[set], products->output);
    queue_download(job->queue, result, products->checked[set]);
    queue_finish(job->queue);
    device_leave(job->device);
    Verdict verdict = {0};
    if (job_ok(job))
        filled->workload->check(filled, (const void *const[PROBLEM_PORTS]){result}, &verdict);
    if (!error_ok(&verdict.failure))
        error_set(&products->score.fault, ERROR_WRONG, "%s matmul: %s", products->type, verdict.failure.text);
    free(result);
}

void products_open(Products *products, Device *device, const char *size, Operands *operands) {
    *products = (Products){comparer_open(device)};
    choose(products, device, size);
    if (!device_ok(device) || !device_test_plan(&device->info, "matmul", products->type, products->size,
                                                &products->list, &device->error))
        return;
    const Problem *problem = products->problem = &products->list.groups->problem;
    products->one = products->list.groups->cases;
    products->output = device_allocate(device, problem->outputs[0].bytes);
    for (int set = 0; set < PRODUCT_DATA_SETS; set++) {
        products->checked[set] = device_allocate(device, problem->outputs[0].bytes);
        for (int port = 0; port < PROBLEM_PORTS; port++)
            products->inputs[set][port] = device_allocate(device, problem->inputs[port].bytes);
    }
    if (!device_ok(device) || (!device->is_stand_in && !operands_fill(operands, problem, &device->error)))
        return;
    for (int set = 0; set < PRODUCT_DATA_SETS && device_ok(device); set++) {
        prepare_job(products, set, &operands->sets[set]);
        if (!device->is_stand_in)
            check_first_product(products, set, &operands->sets[set]);
    }
    queue_finish(products->comparer.queue);
}

void products_close(Products *products) {
    for (int set = 0; set < PRODUCT_DATA_SETS; set++) {
        if (products->jobs[set].device)
            job_release(&products->jobs[set]);
        device_free(products->checked[set]);
        for (int port = 0; port < PROBLEM_PORTS; port++)
            device_free(products->inputs[set][port]);
    }
    device_free(products->output);
    cases_free(&products->list);
    comparer_close(&products->comparer);
}

void products_add(Products *products, uint64_t count, uint64_t flawed) {
    Comparer *comparer = &products->comparer;
    for (uint64_t i = 0; i < count && device_ok(comparer->device); i++) {
        uint64_t before = products->score.compared + comparer->queued, set = before % PRODUCT_DATA_SETS;
        products->one->variant->run(&products->jobs[set]);
        if (before + 1 == flawed)
            comparer_spoil(comparer, products->output, products->output.bytes - sizeof(float), UINT32_MAX, 1);
        comparer_add(comparer, products->output, products->checked[set]);
    }
}

void products_collect(Products *products) {
    Score *score = &products->score;
    Mismatches found = comparer_collect(&products->comparer);
    if (found.bits && error_ok(&score->fault)) {
        uint64_t columns = products->problem->shape.extent[1];
        score->where = score->compared + found.first_comparison + 1;
        error_set(&score->fault, ERROR_WRONG,
                  "%s matmul: product %" PRIu64 " differs from the checked one, first at row %" PRIu64
                  ", column %" PRIu64 ", in bits 0x%08x",
                  products->type, score->where, found.first_word / columns, found.first_word % columns,
                  found.bits);
    }
    score->compared += found.comparisons;
}
