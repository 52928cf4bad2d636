/* Launches the ceilings' probes, on CUDA and OpenCL alike. */
#include "bench/ceiling/ceiling.h"

#include "bench/fold.h"
#include "bench/matmul/matmul.h"

#include <string.h>

extern const Module ceiling_probes_module, ceiling_mma_module, ceiling_wgmma_module;

/* Per thread and tile, as in the kernels. */
enum { READ_BYTES = 4 * 16, FMA_COUNT = 8 * 128, TENSOR_COUNT = 1 << 14 };
enum { SIZE_BITS = 40 }; /* of probe_read's `count` */

void ceiling_prepare_passes(Job *job, uint64_t passes) {
    fold_prepare(job->state, job, &ceiling_probes_module, "probe_read", "TYPE=F32",
                 job->problem->elements * passes, READ_BYTES);
}

void ceiling_launch_passes(Job *job, uint64_t passes) {
    fold_run(job->state, job, job->problem->elements | passes << SIZE_BITS);
}

static void tensor_prepare(Job *job, Fold *fold, const Module *module, Isa needed) {
    Type type = ceiling_tensor_type(job->problem);
    if (job->isa < needed)
        job_skip(job, "needs %s", isa_name(needed));
    matmul_require_instructions(job, type);
    fold_prepare(fold, job, module, "probe_tensor", label_printf("TYPE=%s", type_macro(type)).text,
                 job->problem->elements, TENSOR_COUNT);
}

void ceiling_wgmma_prepare(Job *job) {
    tensor_prepare(job, job_state(job, sizeof(Fold)), &ceiling_wgmma_module, ISA_SM90);
}

void ceiling_kernel_prepare(Job *job) {
    Fold *fold = job_state(job, sizeof *fold);
    const Module *module = &ceiling_probes_module;
    const char *set = job->problem->type == TYPE_F64 ? "TYPE=F64" : "TYPE=F32";
    uint64_t size = job->problem->elements;
    switch (ceiling_of(job->problem)) {
    case CEILING_READ:
        ceiling_prepare_passes(job, ceiling_passes(job->problem));
        break;
    case CEILING_FMA_F32:
    case CEILING_FMA_F64:
        fold_prepare(fold, job, module, "probe_fma", set, size, FMA_COUNT);
        break;
    case CEILING_COPY:
        fold->kernel = job_kernel(job, module, "probe_copy", "%s", set);
        fold->grid.threads[0] = job_block(job, fold->kernel, 256);
        fold->grid.blocks[0] = size / 16 / fold->grid.threads[0];
        fold->grid.blocks[1] = ceiling_passes(job->problem);
        break;
    case CEILING_LAUNCH:
        fold->kernel = job_kernel(job, module, "probe_launch", "%s", set);
        fold->grid = (Grid){{1}, {1}};
        break;
    default:
        tensor_prepare(job, fold, &ceiling_mma_module, ISA_SM80);
    }
}

void ceiling_fold_run(Job *job) {
    if (ceiling_of(job->problem) == CEILING_READ)
        ceiling_launch_passes(job, ceiling_passes(job->problem));
    else
        fold_run(job->state, job, job->problem->elements);
}

void ceiling_kernel_run(Job *job) {
    const Fold *fold = job->state;
    Argument arguments[] = {ARG_SPAN(job->outputs[0]), ARG_SPAN(job->inputs[0])};
    queue_launch(job->queue, fold->kernel, fold->grid, arguments, job->inputs[0].bytes ? 2 : 1);
}

void ceiling_api_copy_run(Job *job) {
    queue_copy(job->queue, job->outputs[0], job->inputs[0]);
}

/* An upload goes from `sent` to the output, and a download from the input to `received`. */
typedef struct Link {
    void *sent, *received;
} Link;

void ceiling_link_prepare(Job *job) {
    Link *link = job_state(job, sizeof *link);
    Ceiling ceiling = ceiling_of(job->problem);
    if (job->device->info.uses_host_memory)
        job_skip(job, "the device shares the host's memory");
    if (ceiling != CEILING_DOWNLOAD) {
        link->sent = job_pinned(job, job->inputs[0].bytes);
        queue_download(job->queue, link->sent, job->inputs[0]);
    }
    if (ceiling != CEILING_UPLOAD)
        link->received = job_pinned(job, job->inputs[0].bytes);
    if (link->received)
        memset(link->received, 0, job->inputs[0].bytes);
}

void ceiling_link_run(Job *job) {
    const Link *link = job->state;
    Queue *other = link->sent ? device_queue(job->device, 1) : job->queue;
    Event *received = NULL;
    if (link->received) {
        queue_download(other, link->received, job->inputs[0]);
        received = other != job->queue ? queue_record(other) : NULL;
    }
    if (link->sent)
        queue_upload(job->queue, job->outputs[0], link->sent);
    queue_wait(job->queue, received);
    event_free(received);
}

void ceiling_link_collect(Job *job) {
    const Link *link = job->state;
    if (!link->sent)
        queue_upload(job->queue, job->outputs[0], link->received);
    else if (link->received && memcmp(link->sent, link->received, job->inputs[0].bytes) != 0)
        job_fail(job, "the download differs from its source");
}
