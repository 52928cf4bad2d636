/* For LD_PRELOAD: appends each OpenCL launch's kernel and geometry to the file that $LAUNCH_LOG names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { CL_KERNEL_FUNCTION_NAME = 0x1190 };

typedef int Launch(void *queue, void *kernel, unsigned rank, const size_t *offset, const size_t *threads,
                   const size_t *block, unsigned wait_count, const void *waits, void *event);
typedef int Describe(void *kernel, unsigned what, size_t size, void *value, size_t *length);

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned rank, const size_t *offset,
                           const size_t *threads, const size_t *block, unsigned wait_count, const void *waits,
                           void *event) {
    char name[64] = "";
    ((Describe *)dlsym(RTLD_NEXT, "clGetKernelInfo"))(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name,
                                                      NULL);
    FILE *log = fopen(getenv("LAUNCH_LOG"), "a");
    fputs(name, log);
    for (unsigned i = 0; i < rank; i++)
        fprintf(log, " %zu/%zu", threads[i], block[i]);
    fputs("\n", log);
    fclose(log);
    return ((Launch *)dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel"))(queue, kernel, rank, offset, threads, block,
                                                                  wait_count, waits, event);
}
