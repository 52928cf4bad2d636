/* The devices that a command has opened. */
#pragma once

#include "backends/device.h"

typedef struct Opened {
    Device *device;
    int copy;
    char culprit[192]; /* the case that killed the device's context */
} Opened;

typedef struct Watch Watch;

/* Starts zeroed, apart from the first three. */
typedef struct Machine {
    uint64_t max_memory; /* per device; 0 for most of what is free */
    bool unguarded;
    Watch *watch; /* NULL except in a worker process */
    Opened **opened;
    size_t count;
} Machine;

/* Opens the device the first time. If that failed, the device is lost and holds the error. */
Opened *machine_open(Machine *machine, BackendId backend, int index);
/* The same hardware once more for each `copy` above 0, with its own queues and errors, for another thread. */
Opened *machine_open_copy(Machine *machine, BackendId backend, int index, int copy);
void machine_close(Machine *machine);
