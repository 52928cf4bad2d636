#include "tests/unit/mock_nvml.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static MockCard only, part = {.ecc_status = MOCK_NOT_SUPPORTED};

void mock_nvml_set(MockCard card) {
    only = card;
}

int nvmlInit_v2(void) {
    return 0;
}

int nvmlSystemGetDriverVersion(char *version, unsigned length) {
    return snprintf(version, length, "1.2.3") < 0;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device) {
    bool is_part = strcmp(uuid, MOCK_INSTANCE_UUID) == 0;
    *device = is_part ? &part : &only;
    return is_part || strcmp(uuid, MOCK_UUID) == 0 ? only.find_status : MOCK_NOT_FOUND;
}

/* A healthy card has corrected errors, and uncorrected ones from before its last reset. */
int nvmlDeviceGetTotalEccErrors(void *device, int kind, int counter, unsigned long long *count) {
    const MockCard *card = device;
    *count = kind == 1 && counter == 0 ? card->uncorrected : 5;
    return card->ecc_status;
}

int nvmlDeviceGetRemappedRows(void *device, unsigned *corrected, unsigned *uncorrected, unsigned *pending,
                              unsigned *failed) {
    const MockCard *card = device;
    *corrected = *uncorrected = 1;
    *pending = card->pending;
    *failed = card->failed;
    return card->retires_pages ? MOCK_NOT_SUPPORTED : 0;
}

int nvmlDeviceGetRetiredPagesPendingStatus(void *device, unsigned *pending) {
    const MockCard *card = device;
    *pending = card->pending;
    return card->retires_pages ? 0 : MOCK_NOT_SUPPORTED;
}

int nvmlDeviceGetRetiredPages(void *device, int cause, unsigned *count, void *addresses) {
    (void)addresses;
    const MockCard *card = device;
    unsigned room = *count;
    *count = (card->retired + (unsigned)cause) / 2;
    return !card->retires_pages ? MOCK_NOT_SUPPORTED : *count > room ? MOCK_TOO_SMALL : 0;
}

/* It steps ten times a second, as a card's does. */
int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules) {
    const MockCard *card = device;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *millijoules = 100ULL * card->watts * (unsigned long long)(10 * now.tv_sec + now.tv_nsec / 100000000);
    return card->watts ? 0 : MOCK_NOT_SUPPORTED;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void *instance, void **device) {
    *device = &only;
    return instance == &part ? 0 : MOCK_UNKNOWN;
}

static int answer(unsigned *to, unsigned value) {
    *to = value;
    return value ? 0 : MOCK_NOT_SUPPORTED;
}

int nvmlDeviceGetCurrPcieLinkGeneration(void *device, unsigned *generation) {
    const MockCard *card = device;
    return answer(generation, card->lanes ? 3 : 0);
}

int nvmlDeviceGetMaxPcieLinkGeneration(void *device, unsigned *generation) {
    const MockCard *card = device;
    return answer(generation, card->lanes ? 3 : 0);
}

int nvmlDeviceGetCurrPcieLinkWidth(void *device, unsigned *lanes) {
    const MockCard *card = device;
    return answer(lanes, card->lanes);
}

int nvmlDeviceGetMaxPcieLinkWidth(void *device, unsigned *lanes) {
    const MockCard *card = device;
    return answer(lanes, card->lanes ? 16 : 0);
}

int nvmlDeviceGetEnforcedPowerLimit(void *device, unsigned *milliwatts) {
    const MockCard *card = device;
    return answer(milliwatts, 1000 * card->watt_limit);
}

int nvmlDeviceGetPowerManagementDefaultLimit(void *device, unsigned *milliwatts) {
    const MockCard *card = device;
    return answer(milliwatts, card->watt_limit ? 700000 : 0);
}

int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *megahertz) {
    (void)clock;
    const MockCard *card = device;
    return answer(megahertz, card->clock_mhz);
}

int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius) {
    (void)sensor;
    const MockCard *card = device;
    return answer(celsius, card->celsius);
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts) {
    const MockCard *card = device;
    return answer(milliwatts, 1000 * card->watts);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons) {
    const MockCard *card = device;
    *reasons = card->throttle_reasons;
    return 0;
}
