/* Finds the devices to check, and counts the cards among them. */
#pragma once

#include "src/check/check.h"

typedef struct Inventory {
    DeviceInfo *devices;
    size_t count;
    size_t cards;                   /* the devices, less those that could stand in for a lost card */
    bool has_only_integrated;       /* GPUs that CUDA does not drive, and nobody asked for OpenCL's */
    Text absence;                   /* why each backend that was tried has no device */
    Error cuda_fault, opencl_fault; /* of a driver that could not be started, and may have had devices */
} Inventory;

/* The inventory starts zeroed. Free it whether or not this succeeds. */
bool inventory_take(const CheckPlan *plan, Inventory *node, Error *error);
void inventory_free(Inventory *inventory);

/* A CUDA card that is too old for our kernels. */
bool inventory_is_unsupported(const DeviceInfo *device);
