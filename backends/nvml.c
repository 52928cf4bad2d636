#include "backends/nvml.h"

#include "base/library.h"
#include "base/size.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MIG_PREFIX "MIG-"

/* Bits of nvmlClocksThrottleReasons. */
enum { POWER_CAP = 0x4, HARDWARE_SLOWDOWN = 0x8, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80 };

/* Values of nvmlClockType_t, nvmlTemperatureSensors_t, nvmlMemoryErrorType_t and nvmlEccCounterType_t. */
enum { CLOCK_SM = 1, TEMPERATURE_CORE = 0, ERRORS_UNCORRECTED = 1, COUNTED_SINCE_LOAD = 0 };

/* Values of nvmlReturn_t. */
enum { NOT_SUPPORTED = 3, INSUFFICIENT_SIZE = 7, GPU_IS_LOST = 15, RESET_REQUIRED = 16 };
/* nvmlPageRetirementCause_t has two values: repeated single-bit errors, and a double-bit error. */
enum { RETIREMENT_CAUSES = 2 };

typedef int Query(void *device, unsigned *value);
typedef int IndexedQuery(void *device, int which, unsigned *value);

static struct {
    bool tried, is_loaded;
    int start_status;
    int (*initialise)(void);
    int (*driver_version)(char *version, unsigned length);
    int (*find)(const char *uuid, void **device);
    /* A driver may lack any of the rest. */
    const char *(*describe)(int status);
    int (*parent)(void *instance, void **device);
    int (*throttle_reasons)(void *device, unsigned long long *reasons);
    IndexedQuery *clock, *temperature;
    Query *power, *power_limit, *default_power_limit, *generation, *lanes, *best_generation, *best_lanes;
    int (*errors)(void *device, int kind, int counter, unsigned long long *count);
    int (*remapped)(void *device, unsigned *corrected, unsigned *uncorrected, unsigned *pending,
                    unsigned *failed);
    Query *retirement_pending;
    int (*retired)(void *device, int cause, unsigned *count, unsigned long long *addresses);
    int (*energy)(void *device, unsigned long long *millijoules);
} nvml;

static bool load(const Symbol symbols[]) {
    return library_load((const char *const[]){"libnvidia-ml.so.1", NULL}, symbols, "", &(Error){0});
}

static bool nvml_ready(void) {
    static const Symbol symbols[] = {{"nvmlInit_v2", &nvml.initialise},
                                     {"nvmlSystemGetDriverVersion", &nvml.driver_version},
                                     {"nvmlDeviceGetHandleByUUID", &nvml.find},
                                     {0}};
    static const Symbol optional[] = {{"nvmlErrorString", &nvml.describe},
                                      {"nvmlDeviceGetDeviceHandleFromMigDeviceHandle", &nvml.parent},
                                      {"nvmlDeviceGetCurrentClocksThrottleReasons", &nvml.throttle_reasons},
                                      {"nvmlDeviceGetClockInfo", &nvml.clock},
                                      {"nvmlDeviceGetTemperature", &nvml.temperature},
                                      {"nvmlDeviceGetPowerUsage", &nvml.power},
                                      {"nvmlDeviceGetTotalEnergyConsumption", &nvml.energy},
                                      {"nvmlDeviceGetEnforcedPowerLimit", &nvml.power_limit},
                                      {"nvmlDeviceGetPowerManagementDefaultLimit", &nvml.default_power_limit},
                                      {"nvmlDeviceGetCurrPcieLinkGeneration", &nvml.generation},
                                      {"nvmlDeviceGetCurrPcieLinkWidth", &nvml.lanes},
                                      {"nvmlDeviceGetMaxPcieLinkGeneration", &nvml.best_generation},
                                      {"nvmlDeviceGetMaxPcieLinkWidth", &nvml.best_lanes},
                                      {"nvmlDeviceGetTotalEccErrors", &nvml.errors},
                                      {"nvmlDeviceGetRemappedRows", &nvml.remapped},
                                      {"nvmlDeviceGetRetiredPagesPendingStatus", &nvml.retirement_pending},
                                      {"nvmlDeviceGetRetiredPages", &nvml.retired}};
    if (!nvml.tried) {
        nvml.is_loaded = load(symbols);
        for (size_t i = 0; nvml.is_loaded && i < COUNT_OF(optional); i++)
            load((const Symbol[]){optional[i], {0}});
        nvml.start_status = nvml.is_loaded ? nvml.initialise() : 0;
    }
    nvml.tried = true;
    return nvml.is_loaded && nvml.start_status == 0;
}

const char *nvml_driver_version(void) {
    static char version[80];
    return nvml_ready() && nvml.driver_version(version, sizeof version) == 0 ? version : "";
}

static bool is_mig(const char *uuid) {
    return strncmp(uuid, MIG_PREFIX, strlen(MIG_PREFIX)) == 0;
}

/* A MIG instance has no sensors or counters of its own, so this gives the card that it is a part of. */
static int find_handle(const char *uuid, void **device) {
    int status = nvml.find(uuid, device);
    return status == 0 && is_mig(uuid) && nvml.parent ? nvml.parent(*device, device) : status;
}

static bool find_card(const char *uuid, void **device) {
    return *uuid && nvml_ready() && find_handle(uuid, device) == 0;
}

void nvml_name_instance(char *uuid) {
    void *device;
    Label instance = label_printf(MIG_PREFIX "%s", uuid + strlen(MIG_PREFIX));
    if (nvml_ready() && nvml.find(uuid, &device) != 0 && nvml.find(instance.text, &device) == 0)
        memcpy(uuid, instance.text, strlen(MIG_PREFIX));
}

static unsigned long long ask_reasons(void *device) {
    unsigned long long reasons;
    return nvml.throttle_reasons && nvml.throttle_reasons(device, &reasons) == 0 ? reasons : 0;
}

const char *nvml_throttling(const char *uuid) {
    void *device;
    unsigned long long reasons = find_card(uuid, &device) ? ask_reasons(device) : 0;
    if (reasons & THERMAL)
        return "temperature";
    if (reasons & (HARDWARE_SLOWDOWN | POWER_BRAKE))
        return "a hardware slowdown";
    return reasons & POWER_CAP ? "the power limit" : NULL;
}

static unsigned ask(Query *query, void *device) {
    unsigned value;
    return query && query(device, &value) == 0 ? value : 0;
}

static unsigned ask_about(IndexedQuery *query, void *device, int which) {
    unsigned value;
    return query && query(device, which, &value) == 0 ? value : 0;
}

Sensors nvml_sensors(const char *uuid) {
    void *device;
    if (!find_card(uuid, &device))
        return (Sensors){0};
    unsigned long long reasons = ask_reasons(device);
    return (Sensors){
        .clock_mhz = ask_about(nvml.clock, device, CLOCK_SM),
        .celsius = ask_about(nvml.temperature, device, TEMPERATURE_CORE),
        .watts = ask(nvml.power, device) / 1000,
        .is_hot = reasons & THERMAL,
        .is_braked = reasons & (HARDWARE_SLOWDOWN | POWER_BRAKE),
        .is_capped = reasons & POWER_CAP,
        .link = {ask(nvml.generation, device), ask(nvml.lanes, device)},
    };
}

double nvml_joules(const char *uuid) {
    void *device;
    unsigned long long millijoules;
    /* A MIG instance's neighbours would count too. */
    return !is_mig(uuid) && find_card(uuid, &device) && nvml.energy && nvml.energy(device, &millijoules) == 0
               ? (double)millijoules / 1e3
               : NAN;
}

Card nvml_card(const char *uuid) {
    void *device;
    if (!find_card(uuid, &device))
        return (Card){0};
    return (Card){{ask(nvml.best_generation, device), ask(nvml.best_lanes, device)},
                  ask(nvml.power_limit, device) / 1000,
                  ask(nvml.default_power_limit, device) / 1000,
                  is_mig(uuid)};
}

static bool answered(CardMemory *memory, int status) {
    memory->is_lost |= status == GPU_IS_LOST || status == RESET_REQUIRED;
    if (status != 0 && status != NOT_SUPPORTED && !memory->failure)
        memory->failure = nvml.describe ? nvml.describe(status) : "an error";
    return status == 0;
}

static void ask_retirements(CardMemory *memory, void *device) {
    unsigned pending;
    if (nvml.retirement_pending && answered(memory, nvml.retirement_pending(device, &pending)))
        memory->retirement_pending = pending;
    for (int cause = 0; nvml.retired && cause < RETIREMENT_CAUSES; cause++) {
        /* Given no room for the addresses, it tells their count. */
        unsigned count = 0;
        int status = nvml.retired(device, cause, &count, &(unsigned long long){0});
        if (status == 0 || status == INSUFFICIENT_SIZE)
            memory->retired_pages += count;
    }
}

CardMemory nvml_memory(const char *uuid) {
    CardMemory memory = {.has_library = *uuid && (nvml_ready() || nvml.is_loaded)};
    void *device;
    if (!memory.has_library || !answered(&memory, nvml.start_status) ||
        !answered(&memory, find_handle(uuid, &device)))
        return memory;
    memory.is_found = true;
    unsigned long long count;
    memory.has_ecc =
        nvml.errors && answered(&memory, nvml.errors(device, ERRORS_UNCORRECTED, COUNTED_SINCE_LOAD, &count));
    memory.uncorrected = memory.has_ecc ? count : 0;
    unsigned corrected, uncorrected, pending, failed;
    if (nvml.remapped &&
        answered(&memory, nvml.remapped(device, &corrected, &uncorrected, &pending, &failed))) {
        memory.remap_pending = pending;
        memory.remap_failed = failed;
    } else {
        ask_retirements(&memory, device);
    }
    return memory;
}

double link_rate(PcieLink link) {
    /* Each generation doubles the last, except that the third also dropped 8b/10b coding for 128b/130b. */
    double lane = link.generation < 3 ? 0.25 * link.generation : pow(2, link.generation - 3) * 128 / 130;
    return lane * link.lanes;
}

void nvml_format_uuid(const unsigned char bytes[16], char *text) {
    text += snprintf(text, 4, "GPU");
    for (int i = 0; i < 16; i++)
        text += snprintf(text, 4, "%s%02x", i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", bytes[i]);
}
