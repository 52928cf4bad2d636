/* Sees the launches of libraries and of users' CUDA code, through CUPTI's callbacks. They need no privileges.
 */
#include "backends/cupti.h"

#include "base/system.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Values of CUpti_CallbackDomain and CUpti_ApiCallbackSite, and the numbers of the driver's launch functions:
 * cuLaunchKernel, cuLaunchCooperativeKernel and cuLaunchKernelEx, each with its per-thread twin. */
enum { DRIVER_CALLS = 1, ON_ENTRY = 0, FIRST_EXTENDED = 652 };
static const uint32_t launch_calls[] = {307, 442, 477, 478, FIRST_EXTENDED, 653};

/* The starts of CUpti_CallbackData, CUlaunchConfig, and the two kinds of launch's parameters. */
typedef struct Call {
    int site;
    const char *function;
    const void *parameters;
    const int *result;
    const char *symbol;
} Call;

typedef struct LaunchShape {
    unsigned grid[3], block[3], shared_bytes;
} LaunchShape;

typedef struct PlainLaunch {
    void *kernel;
    LaunchShape shape;
} PlainLaunch;

typedef struct ExtendedLaunch {
    const LaunchShape *shape;
    void *kernel;
} ExtendedLaunch;

typedef void Callback(void *context, int domain, uint32_t number, const void *call);

static struct {
    int (*subscribe)(void **subscriber, Callback *callback, void *context);
    int (*enable)(uint32_t enables, void *subscriber, int domain, uint32_t number);
    int (*unsubscribe)(void *subscriber);
    int (*wait)(void);
    char *(*demangle)(const char *name, char *buffer, size_t *length, int *status);
    void *subscriber;
} cupti;

/* A C++ name, without its type, namespaces and arguments. */
static Label plain_name(const char *symbol) {
    char *full = cupti.demangle && symbol ? cupti.demangle(symbol, NULL, NULL, &(int){0}) : NULL;
    const char *start = full ? full : symbol ? symbol : "", *end = start;
    static const char unnamed[] = "(anonymous namespace)";
    for (; *end && *end != '<' && (*end != '(' || strncmp(end, unnamed, sizeof unnamed - 1) == 0); end++)
        start = *end == ' ' || *end == ':' ? end + 1 : start;
    Label name = label_printf("%.*s", (int)(end - start), start);
    free(full);
    return name;
}

static void on_launch(void *log, int domain, uint32_t number, const void *data) {
    static _Thread_local double start;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const Call *call = data;
    if (domain != DRIVER_CALLS)
        return;
    cupti.wait();
    if (call->site == ON_ENTRY) {
        start = system_now_ns();
        return;
    }
    double nanoseconds = system_now_ns() - start;
    if (*call->result)
        return;
    const PlainLaunch *plain = call->parameters;
    ExtendedLaunch launch = number >= FIRST_EXTENDED ? *(const ExtendedLaunch *)call->parameters
                                                     : (ExtendedLaunch){&plain->shape, plain->kernel};
    const unsigned *grid = launch.shape->grid, *block = launch.shape->block;
    pthread_mutex_lock(&lock);
    launch_log_add(log,
                   (Launched){plain_name(call->symbol), launch.kernel, (uint64_t)grid[0] * grid[1] * grid[2],
                              (uint64_t)block[0] * block[1] * block[2], launch.shape->shared_bytes,
                              .nanoseconds = nanoseconds});
    pthread_mutex_unlock(&lock);
}

bool cupti_log_launches(LaunchLog *log, Error *error) {
    static const Symbol symbols[] = {{"cuptiSubscribe", &cupti.subscribe},
                                     {"cuptiEnableCallback", &cupti.enable},
                                     {"cuptiUnsubscribe", &cupti.unsubscribe},
                                     {0}};
    if (!cupti_load(symbols, (const Symbol[]){{"cuCtxSynchronize", &cupti.wait}, {0}}, error) ||
        !cupti_check(cupti.subscribe(&cupti.subscriber, on_launch, log), "subscribing", error))
        return false;
    library_load((const char *const[]){"libstdc++.so.6", NULL},
                 (const Symbol[]){{"__cxa_demangle", &cupti.demangle}, {0}}, "", &(Error){0});
    for (size_t i = 0; i < COUNT_OF(launch_calls); i++) {
        if (!cupti_check(cupti.enable(1, cupti.subscriber, DRIVER_CALLS, launch_calls[i]),
                         "watching launches", error)) {
            cupti_stop_logging();
            return false;
        }
    }
    return true;
}

void cupti_stop_logging(void) {
    cupti.unsubscribe(cupti.subscriber);
}
