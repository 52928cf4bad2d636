/* What each kind of rig implements. The front (rig.c) opens the devices, and collects their errors. */
#pragma once

#include "base/random.h"
#include "src/measure/rig.h"

struct RigKind {
    void (*open)(Rig *rig); /* sets rig->failure */
    void (*close)(Rig *rig);
    /* These set rig->fault, or leave an error on a device. `end` follows every `begin`. */
    void (*begin)(Rig *rig);
    void (*poison)(Rig *rig, uint8_t byte);
    void (*flip_bits)(Rig *rig, Side side, uint32_t mask); /* see backends/checksum.h */
    double (*run)(Rig *rig);
    void (*evict)(Rig *rig); /* optional, if `run` does it */
    /* Optional, for a kind with a better clock than the host's; it evicts for itself. */
    double (*sample)(Rig *rig, int batch, bool *hold_failed);
    uint64_t (*checksum)(Rig *rig, Side side);
    void (*fetch)(Rig *rig); /* sets rig->results */
    void (*test_guards)(Rig *rig);
    void (*judge)(Rig *rig, Verdict *verdict);                       /* with every core free */
    void (*profile)(Rig *rig, Profile *profile, Timeline *timeline); /* optional */
    void (*end)(Rig *rig, bool is_spoiled);
};

extern const RigKind resident_rig, trip_rig, ranks_rig;

/* Opens a rig on a group whose problem is filled, and stays its caller's. */
void rig_open_borrowed(Rig *rig, Machine *machine, const Group *group);
/* Fills the problem, unless it is borrowed. */
bool rig_fill(Rig *rig);
/* Brings the outputs to rig->results, unchecked. */
bool rig_fetch(Rig *rig, Error *error);
/* For `begin`, once the inputs are in place: alters them, if the case begins so. */
void rig_place_altered(Rig *rig);
/* Adds one port's checksum to those before it. */
static inline uint64_t checksum_join(uint64_t before, uint64_t next) {
    return random_mix(before) + next;
}
