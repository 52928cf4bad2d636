/* CUPTI's range profiler. One range spans all of a run's kernels, and the caller replays it, so each pass
 * starts from the cache state that the samples had, and no memory is saved or restored. */
#include "backends/cupti.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Values of CUpti_ProfilerType, CUpti_ProfilerRange and CUpti_ProfilerReplayMode. */
enum { RANGE_PROFILER = 0, USER_RANGE = 2, USER_REPLAY = 3 };
enum { MOST_PASSES = 64 };

/* Every function takes one structure, which starts with its size up to the end of its last member. */
/* clang-format off */
#define HEAD size_t size; void *reserved
typedef struct Empty { HEAD; } Empty;
typedef struct OnObject { HEAD; void *object; } OnObject;
typedef struct Named { HEAD; void *object; const char *name; } Named;
typedef struct Counted { HEAD; void *object; size_t count; } Counted;
typedef struct Image { HEAD; void *object; size_t bytes; void *data; } Image;
typedef struct ChipName { HEAD; size_t index; const char *name; } ChipName;
typedef struct HostStart { HEAD; int type; const char *chip; const void *availability; void *host; } HostStart;
typedef struct Properties { HEAD; void *host; const char *metric, *description, *unit, *dimension; int type; } Properties;
typedef struct Metrics { HEAD; void *host; const char **names; size_t count; } Metrics;
typedef struct Enabling { HEAD; void *context, *profiler; } Enabling;
typedef struct DataSize {
    HEAD; void *profiler; const char **names; size_t count, ranges; uint32_t nodes; size_t bytes;
} DataSize;
typedef struct Setup {
    HEAD; void *profiler; size_t config_bytes; const void *config; size_t data_bytes; void *data;
    int range, replay; size_t ranges; uint16_t levels, first_level; size_t pass; uint16_t target_level;
} Setup;
typedef struct Stop { HEAD; void *profiler; size_t pass, target_level; uint8_t is_last; } Stop;
typedef struct Evaluation {
    HEAD; void *host; const void *data; size_t bytes, range; const char **names; size_t count; double *values;
} Evaluation;
/* clang-format on */

#define MAKE(Type, last, ...)                                                                                \
    ((Type){offsetof(Type, last) + sizeof(__typeof__((Type){0}.last)), NULL, __VA_ARGS__})

static struct {
    int (*initialise)(Empty *), (*chip_name)(ChipName *), (*availability)(Image *);
    int (*host_start)(HostStart *), (*host_end)(OnObject *), (*properties)(Properties *), (*add)(Metrics *);
    int (*config_size)(Counted *), (*config)(Image *), (*evaluate)(Evaluation *);
    int (*enable)(Enabling *), (*disable)(OnObject *), (*data_size)(DataSize *), (*clear_data)(Image *);
    int (*set_up)(Setup *), (*start)(OnObject *), (*push)(Named *), (*pop)(OnObject *), (*stop)(Stop *);
    int (*decode)(Counted *);
    int (*current_context)(void **context);
} cupti;

static const Symbol symbols[] = {
    {"cuptiProfilerInitialize", &cupti.initialise},
    {"cuptiDeviceGetChipName", &cupti.chip_name},
    {"cuptiProfilerGetCounterAvailability", &cupti.availability},
    {"cuptiProfilerHostInitialize", &cupti.host_start},
    {"cuptiProfilerHostDeinitialize", &cupti.host_end},
    {"cuptiProfilerHostGetMetricProperties", &cupti.properties},
    {"cuptiProfilerHostConfigAddMetrics", &cupti.add},
    {"cuptiProfilerHostGetConfigImageSize", &cupti.config_size},
    {"cuptiProfilerHostGetConfigImage", &cupti.config},
    {"cuptiProfilerHostEvaluateToGpuValues", &cupti.evaluate},
    {"cuptiRangeProfilerEnable", &cupti.enable},
    {"cuptiRangeProfilerDisable", &cupti.disable},
    {"cuptiRangeProfilerGetCounterDataSize", &cupti.data_size},
    {"cuptiRangeProfilerCounterDataImageInitialize", &cupti.clear_data},
    {"cuptiRangeProfilerSetConfig", &cupti.set_up},
    {"cuptiRangeProfilerStart", &cupti.start},
    {"cuptiRangeProfilerPushRange", &cupti.push},
    {"cuptiRangeProfilerPopRange", &cupti.pop},
    {"cuptiRangeProfilerStop", &cupti.stop},
    {"cuptiRangeProfilerDecodeData", &cupti.decode},
    {0},
};

struct CuptiSession {
    Error *error;
    const char *const *asked;
    const char **names; /* those of them that the card has */
    size_t asked_count, count;
    void *context, *host, *profiler;
    Image availability, config, data;
    int passes;
    bool is_started, is_done;
};

static bool start_host(CuptiSession *session, const Device *device) {
    Error *error = session->error;
    ChipName chip = MAKE(ChipName, name, (size_t)device->info.index);
    if (cupti.current_context(&session->context) != 0 || !session->context)
        return error_set(error, ERROR_LIMIT, "this thread has no CUDA context");
    if (!cupti_check(cupti.initialise(&(Empty){sizeof(Empty)}), "starting", error) ||
        !cupti_check(cupti.chip_name(&chip), "naming the chip", error))
        return false;
    /* Only a chip that is newer than the library needs this list, so a refusal is left to a later call. */
    Image *list = &session->availability;
    *list = MAKE(Image, data, session->context);
    bool has_list = cupti.availability(list) == 0;
    list->data = memory_new(list->bytes + 1, 1);
    has_list = has_list && cupti.availability(list) == 0;
    HostStart start = MAKE(HostStart, host, RANGE_PROFILER, chip.name, has_list ? list->data : NULL);
    if (cupti_check(cupti.host_start(&start), "describing the chip", error))
        session->host = start.host;
    return error_ok(error);
}

static bool plan_passes(CuptiSession *session) {
    Error *error = session->error;
    for (size_t i = 0; i < session->asked_count; i++)
        if (cupti.properties(&MAKE(Properties, type, session->host, session->asked[i])) == 0)
            *MEMORY_APPEND(session->names, session->count) = session->asked[i];
    Counted size = MAKE(Counted, count, session->host);
    if (!cupti_check(cupti.add(&MAKE(Metrics, count, session->host, session->names, session->count)),
                     "choosing the metrics", error) ||
        !cupti_check(cupti.config_size(&size), "planning the passes", error))
        return false;
    session->config = MAKE(Image, data, session->host, size.count, memory_new(size.count, 1));
    return cupti_check(cupti.config(&session->config), "planning the passes", error);
}

static bool start_profiler(CuptiSession *session) {
    Error *error = session->error;
    Enabling enabling = MAKE(Enabling, profiler, session->context);
    if (!cupti_check(cupti.enable(&enabling), "enabling the profiler", error))
        return false;
    void *profiler = session->profiler = enabling.profiler;
    DataSize size = MAKE(DataSize, bytes, profiler, session->names, session->count, 1, 1);
    if (!cupti_check(cupti.data_size(&size), "sizing the results", error))
        return false;
    session->data = MAKE(Image, data, profiler, size.bytes, memory_new(size.bytes, 1));
    Setup setup = MAKE(Setup, target_level, profiler, session->config.bytes, session->config.data, size.bytes,
                       session->data.data, USER_RANGE, USER_REPLAY, 1, 1, 1, 0, 1);
    return cupti_check(cupti.clear_data(&session->data), "clearing the results", error) &&
           cupti_check(cupti.set_up(&setup), "setting up the profiler", error);
}

CuptiSession *cupti_open(const Device *device, const char *const metrics[], size_t count, Error *error) {
    CuptiSession *session = memory_new(1, sizeof *session);
    *session = (CuptiSession){error, metrics, .asked_count = count};
    if (cupti_load(symbols, (const Symbol[]){{"cuCtxGetCurrent", &cupti.current_context}, {0}}, error) &&
        start_host(session, device) && plan_passes(session))
        start_profiler(session);
    return session;
}

bool cupti_needs_pass(const CuptiSession *session) {
    return error_ok(session->error) && !session->is_done;
}

void cupti_begin_pass(void *context) {
    CuptiSession *session = context;
    session->is_started = cupti_check(cupti.start(&MAKE(OnObject, object, session->profiler)),
                                      "starting a pass", session->error);
    if (session->is_started)
        cupti_check(cupti.push(&MAKE(Named, name, session->profiler, "run")), "opening a range",
                    session->error);
}

void cupti_end_pass(void *context) {
    CuptiSession *session = context;
    Stop stop = MAKE(Stop, is_last, session->profiler);
    if (error_ok(session->error))
        cupti_check(cupti.pop(&MAKE(OnObject, object, session->profiler)), "closing a range", session->error);
    if (session->is_started && cupti_check(cupti.stop(&stop), "ending a pass", session->error))
        session->is_done = stop.is_last;
    if (++session->passes == MOST_PASSES && !session->is_done)
        error_set(session->error, ERROR_LIMIT, "CUPTI asks for over %d passes", MOST_PASSES);
}

static void evaluate(CuptiSession *session, double values[]) {
    double *found = memory_new(session->count, sizeof *found);
    Counted dropped = MAKE(Counted, count, session->profiler);
    Evaluation evaluation = MAKE(Evaluation, values, session->host, session->data.data, session->data.bytes,
                                 0, session->names, session->count, found);
    if (cupti_check(cupti.decode(&dropped), "fetching the results", session->error) &&
        cupti_check(cupti.evaluate(&evaluation), "working out the metrics", session->error))
        for (size_t i = 0, next = 0; i < session->asked_count && next < session->count; i++)
            if (session->asked[i] == session->names[next])
                values[i] = found[next++];
    free(found);
}

void cupti_close(CuptiSession *session, double values[]) {
    for (size_t i = 0; i < session->asked_count; i++)
        values[i] = NAN;
    if (session->is_done && error_ok(session->error))
        evaluate(session, values);
    if (session->profiler)
        cupti.disable(&MAKE(OnObject, object, session->profiler));
    if (session->host)
        cupti.host_end(&MAKE(OnObject, object, session->host));
    free(session->availability.data);
    free(session->config.data);
    free(session->data.data);
    free(session->names);
    free(session);
}
