#include "src/measure/rig_kind.h"

#include <math.h>
#include <stdio.h>

/* Mantissa bits in f64, f32 and bf16 alike, so a float changes by a few percent and stays finite. */
enum { ALTERED_BITS = 0x000c000c, HOLD_TRIES = 3 };

static bool devices_usable(const Rig *rig, Error *error) {
    for (int i = 0; i < rig->opened_count; i++) {
        const Device *device = rig->opened[i]->device;
        if (rig->opened[i]->culprit[0])
            return error_set(error, ERROR_LIMIT, "the device was lost in %s", rig->opened[i]->culprit);
        if (device->lost)
            return error_set(error, device->error.kind, "%s", device->error.text);
    }
    return true;
}

static void blame_if_lost(const Rig *rig, const char *variant) {
    for (Opened *const *opened = rig->opened; opened < rig->opened + rig->opened_count; opened++)
        if ((*opened)->device->lost && !(*opened)->culprit[0])
            snprintf((*opened)->culprit, sizeof(*opened)->culprit, "%s %s at size %s",
                     rig->problem.workload->name, variant, label_shape(rig->problem.shape).text);
}

bool rig_settle(Rig *rig, Error *error) {
    bool settled = error_ok(&rig->fault) || error_set(error, rig->fault.kind, "%s", rig->fault.text);
    rig->fault.kind = ERROR_NONE;
    for (int i = 0; i < rig->opened_count; i++)
        settled &= device_settle(rig->opened[i]->device, error);
    return settled;
}

static void open_devices(Rig *rig) {
    const Team *team = rig->group->team;
    const DeviceInfo *members = team ? team->members : rig->group->device;
    for (; rig->opened_count < (team ? team->count : 1); rig->opened_count++) {
        const DeviceInfo *member = &members[rig->opened_count];
        int copy = 0;
        for (const DeviceInfo *other = members; other < member; other++)
            copy += other->backend == member->backend && other->index == member->index;
        rig->opened[rig->opened_count] =
            machine_open_copy(rig->machine, member->backend, member->index, copy);
        if (rig->problem.type == TYPE_F64 && !member->has_fp64)
            error_set(&rig->failure, ERROR_LIMIT, "the device has no fp64");
    }
    rig->device = rig->opened[0]->device;
}

static void open_rig(Rig *rig, Machine *machine, const Group *group, bool is_borrowed) {
    const RigKind *kind = group->ranks ? &ranks_rig : group->travels ? &trip_rig : &resident_rig;
    *rig = (Rig){kind, group, machine, .problem = group->problem, is_borrowed};
    if (group->unfit)
        error_set(&rig->failure, ERROR_LIMIT, "%s", group->unfit);
    open_devices(rig);
    if (error_ok(&rig->failure) && devices_usable(rig, &rig->failure)) {
        kind->open(rig);
        rig_settle(rig, &rig->failure);
    }
    blame_if_lost(rig, "set-up");
}

void rig_open(Rig *rig, Machine *machine, const Group *group) {
    open_rig(rig, machine, group, false);
}

void rig_open_borrowed(Rig *rig, Machine *machine, const Group *group) {
    open_rig(rig, machine, group, true);
}

bool rig_fill(Rig *rig) {
    return rig->is_borrowed || rig->problem.workload->fill(&rig->problem, &rig->failure);
}

void rig_close(Rig *rig) {
    rig->kind->close(rig);
    problem_release(&rig->problem);
}

bool rig_stays_on_device(const Rig *rig) {
    return rig->kind == &resident_rig;
}

bool rig_ok(const Rig *rig) {
    for (int i = 0; i < rig->opened_count; i++)
        if (!device_ok(rig->opened[i]->device))
            return false;
    return error_ok(&rig->fault);
}

bool rig_begin(Rig *rig, const Case *one, Error *error) {
    return rig_begin_as(rig, one, 0, error);
}

bool rig_begin_as(Rig *rig, const Case *one, unsigned flags, Error *error) {
    if (!error_ok(&rig->failure))
        return error_set(error, rig->failure.kind, "%s", rig->failure.text);
    if (!devices_usable(rig, error))
        return false;
    rig->current = one;
    rig->is_untimed = flags & BEGIN_UNTIMED;
    rig->has_altered_inputs = flags & BEGIN_ALTERED;
    rig->is_unheld = false;
    rig->kind->begin(rig);
    return rig_ok(rig) || rig_end(rig, error);
}

void rig_poison(Rig *rig, uint8_t byte) {
    rig->kind->poison(rig, byte);
}

void rig_place_altered(Rig *rig) {
    if (rig->has_altered_inputs)
        rig->kind->flip_bits(rig, SIDE_INPUTS, ALTERED_BITS);
}

void rig_alter_inputs(Rig *rig) {
    rig->kind->flip_bits(rig, SIDE_INPUTS, ALTERED_BITS);
    /* After an error nobody knows, and rig_end puts clean ones in place. */
    rig->has_altered_inputs = !rig->has_altered_inputs || !rig_ok(rig);
}

void rig_touch(Rig *rig, Side side) {
    rig->kind->flip_bits(rig, side, 0);
}

double rig_run(Rig *rig) {
    return rig->kind->run(rig);
}

double rig_run_from_cache_state(Rig *rig) {
    if (rig->current->cold && rig->kind->evict)
        rig->kind->evict(rig);
    return rig_run(rig);
}

/* A sample whose queue could not be held is not like the others, so it is taken again; unheld, in the end. */
double rig_sample(Rig *rig, int batch, void (*before)(Rig *rig)) {
    for (int tries = 1;; tries++) {
        bool hold_failed = false;
        if (before)
            before(rig);
        double nanoseconds =
            rig->kind->sample ? rig->kind->sample(rig, batch, &hold_failed) : rig_run_from_cache_state(rig);
        if (!hold_failed)
            return nanoseconds;
        rig->is_unheld = tries >= HOLD_TRIES;
    }
}

uint64_t rig_checksum(Rig *rig) {
    return rig->kind->checksum(rig, SIDE_OUTPUTS);
}

bool rig_inspect(Rig *rig, Error *error) {
    rig->kind->test_guards(rig);
    if (!rig->problem.workload->is_probe && rig->kind->checksum(rig, SIDE_INPUTS) != rig->input_checksum &&
        rig_ok(rig))
        error_set(&rig->fault, ERROR_WRONG, "changed its input");
    return rig_settle(rig, error);
}

bool rig_fetch(Rig *rig, Error *error) {
    rig->kind->fetch(rig);
    return rig_settle(rig, error);
}

bool rig_check(Rig *rig, Verdict *verdict, Error *error) {
    *verdict = (Verdict){0};
    rig->kind->test_guards(rig);
    if (!rig_fetch(rig, error))
        return false;
    rig->kind->judge(rig, verdict);
    return error_ok(&verdict->failure) ||
           error_set(error, verdict->failure.kind, "%s", verdict->failure.text);
}

Profile rig_profile(Rig *rig, Timeline *timeline) {
    Profile profile = PROFILE_UNKNOWN;
    if (rig->kind->profile && rig_ok(rig))
        rig->kind->profile(rig, &profile, timeline);
    return profile;
}

bool rig_end(Rig *rig, Error *error) {
    rig_settle(rig, error);
    blame_if_lost(rig, rig->current->variant->name);
    rig->kind->end(rig, rig->has_altered_inputs || error->kind == ERROR_WRONG || error->kind == ERROR_SYSTEM);
    rig_settle(rig, error);
    return error_ok(error);
}

bool rig_verify(Rig *rig, const Case *one, Verdict *verdict, Error *error) {
    if (!rig_begin_as(rig, one, BEGIN_UNTIMED | BEGIN_ALTERED, error))
        return false;
    /* Whatever it keeps from this run spoils the next. */
    rig_run(rig);
    rig_alter_inputs(rig);
    /* The second poison shows an answer that equals the first. */
    static const uint8_t poisons[] = {0xff, 0x7b};
    for (size_t i = 0; i < COUNT_OF(poisons) && error_ok(error); i++) {
        rig_poison(rig, poisons[i]);
        rig_run(rig);
        rig_check(rig, verdict, error);
    }
    if (error_ok(error))
        rig_inspect(rig, error);
    return rig_end(rig, error);
}
