/* A stand-in for NVIDIA's management library, with one card. It is built as libnvidia-ml.so.1. */
#pragma once

#include <stdbool.h>

#define MOCK_UUID "GPU-mock"
#define MOCK_INSTANCE_UUID "MIG-part" /* a MIG instance of that card, which answers nothing itself */

/* Values of nvmlReturn_t. */
enum { MOCK_NOT_SUPPORTED = 3, MOCK_NOT_FOUND = 6, MOCK_TOO_SMALL = 7, MOCK_LOST = 15, MOCK_UNKNOWN = 999 };

/* Bits of nvmlClocksThrottleReasons. */
enum { MOCK_POWER_CAP = 0x4, MOCK_THERMAL = 0x20 };

typedef struct MockCard {
    int find_status, ecc_status;
    unsigned long long uncorrected;
    bool retires_pages; /* as cards before Ampere do, instead of remapping rows */
    unsigned pending, failed, retired;
    unsigned watts;      /* 0 for a card with no energy counter */
    unsigned lanes;      /* in use, of a link of generation 3 and 16 lanes; 0 if the card tells of no link */
    unsigned watt_limit; /* of a default of 700; 0 if it tells of none */
    unsigned clock_mhz, celsius;
    unsigned long long throttle_reasons;
} MockCard;

void mock_nvml_set(MockCard card);

int nvmlInit_v2(void);
int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules);
int nvmlSystemGetDriverVersion(char *version, unsigned length);
int nvmlDeviceGetHandleByUUID(const char *uuid, void **device);
int nvmlDeviceGetTotalEccErrors(void *device, int kind, int counter, unsigned long long *count);
int nvmlDeviceGetRemappedRows(void *device, unsigned *corrected, unsigned *uncorrected, unsigned *pending,
                              unsigned *failed);
int nvmlDeviceGetRetiredPagesPendingStatus(void *device, unsigned *pending);
int nvmlDeviceGetRetiredPages(void *device, int cause, unsigned *count, void *addresses);
int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(void *instance, void **device);
int nvmlDeviceGetCurrPcieLinkGeneration(void *device, unsigned *generation);
int nvmlDeviceGetMaxPcieLinkGeneration(void *device, unsigned *generation);
int nvmlDeviceGetCurrPcieLinkWidth(void *device, unsigned *lanes);
int nvmlDeviceGetMaxPcieLinkWidth(void *device, unsigned *lanes);
int nvmlDeviceGetEnforcedPowerLimit(void *device, unsigned *milliwatts);
int nvmlDeviceGetPowerManagementDefaultLimit(void *device, unsigned *milliwatts);
int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *megahertz);
int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius);
int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts);
int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons);
