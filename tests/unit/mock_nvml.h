/* A stand-in for NVIDIA's management library, with one card. It is built as libnvidia-ml.so.1. */
#pragma once

#include <stdbool.h>

#define MOCK_UUID "GPU-mock"

/* Values of nvmlReturn_t. */
enum { MOCK_NOT_SUPPORTED = 3, MOCK_NOT_FOUND = 6, MOCK_TOO_SMALL = 7, MOCK_LOST = 15, MOCK_UNKNOWN = 999 };

typedef struct MockCard {
    int find_status, ecc_status;
    unsigned long long uncorrected;
    bool retires_pages; /* as cards before Ampere do, instead of remapping rows */
    unsigned pending, failed, retired;
    unsigned watts; /* 0 for a card with no energy counter */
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
