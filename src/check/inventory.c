#include "src/check/inventory.h"

#include "backends/driver.h"
#include "base/memory.h"
#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_CAPABILITY = 75 };

bool inventory_is_unsupported(const DeviceInfo *device) {
    return device->backend == BACKEND_CUDA && device->capability < LEAST_CAPABILITY;
}

static DeviceInfo *find_card(const Inventory *node, const DeviceInfo *card) {
    for (size_t i = 0; i < node->count; i++)
        if (*card->id && strcmp(node->devices[i].id, card->id) == 0)
            return &node->devices[i];
    return NULL;
}

/* Among all GPUs, a card that is too old for CUDA's kernels takes OpenCL's. */
static void add_devices(Inventory *node, BackendId backend, bool only_new_gpus) {
    Error why = {0};
    size_t before = node->count;
    int count = backend_count(backend, &why);
    for (int index = 0; index < count; index++) {
        DeviceInfo info = backend_describe(backend, index),
                   *twin = only_new_gpus ? find_card(node, &info) : NULL;
        if (twin && inventory_is_unsupported(twin)) {
            info.platform = twin->platform; /* it counts with CUDA's cards */
            *twin = info;
        } else if (!twin && (info.is_gpu || !only_new_gpus)) {
            *MEMORY_APPEND(node->devices, node->count) = info;
        }
    }
    if (node->count == before)
        text_append(&node->absence, "%s%s: %s", node->absence.length ? ". " : "", backend_name(backend),
                    error_ok(&why) ? "no GPU; --backend=opencl or --backend=openmp checks the CPU"
                                   : why.text);
}

/* Only CUDA tells a card's specification, which holds under OpenCL too. */
static void borrow_specifications(Inventory *node) {
    Inventory cuda = {0};
    add_devices(&cuda, BACKEND_CUDA, false);
    for (size_t i = 0; i < node->count; i++)
        if (find_card(&cuda, &node->devices[i]))
            node->devices[i].specified = find_card(&cuda, &node->devices[i])->specified;
    inventory_free(&cuda);
}

typedef enum Standing { STANDING_CPU, STANDING_INTEGRATED, STANDING_CARD } Standing;

/* CUDA's integrated GPUs, such as GB10, are what their machines are bought for. */
static Standing standing_of(const DeviceInfo *device) {
    if (!device->is_gpu)
        return STANDING_CPU;
    return device->uses_host_memory && device->backend != BACKEND_CUDA ? STANDING_INTEGRATED : STANDING_CARD;
}

static bool are_alike(const DeviceInfo *a, const DeviceInfo *b) {
    return a->vendor == b->vendor && standing_of(a) == standing_of(b);
}

static size_t count_on_platform(const Inventory *node, const DeviceInfo *like) {
    size_t count = 0;
    for (const DeviceInfo *device = node->devices; device < node->devices + node->count; device++)
        count += are_alike(device, like) && device->platform == like->platform;
    return count;
}

/* Two drivers may give one card different ids, or none. So a maker's cards count under one platform only: the
 * first of those that have the most. */
static bool is_card(const Inventory *node, const DeviceInfo *device) {
    const DeviceInfo *best = NULL;
    for (const DeviceInfo *other = node->devices; other < node->devices + node->count; other++) {
        if (standing_of(other) > standing_of(device))
            return false;
        if (are_alike(other, device) &&
            (!best || count_on_platform(node, other) > count_on_platform(node, best)))
            best = other;
    }
    return best && best->platform == device->platform;
}

static void count_cards(Inventory *node, bool drops_the_rest) {
    DeviceInfo *cards = NULL;
    for (size_t i = 0; i < node->count; i++)
        if (is_card(node, &node->devices[i]))
            *MEMORY_APPEND(cards, node->cards) = node->devices[i];
    free(drops_the_rest ? node->devices : cards);
    if (drops_the_rest) {
        node->devices = cards;
        node->count = node->cards;
    }
}

bool check_find_backend(const char *name, BackendId *backend, Error *error) {
    for (*backend = 0; *backend < BACKEND_COUNT; ++*backend)
        if (strcmp(backend_name(*backend), name) == 0)
            return true;
    return error_set(error, ERROR_USAGE, "--backend takes one of cpu, openmp, cuda and opencl, not '%s'%s",
                     name, suggest_hint_from(name, "cpu openmp cuda opencl").text);
}

bool inventory_take(const CheckPlan *plan, Inventory *node, Error *error) {
    const char *name = plan->backend;
    BackendId backend = BACKEND_COUNT;
    if (name && !check_find_backend(name, &backend, error))
        return false;
    if (!name || (1 << backend) & ON_KERNELS)
        backend_try_in_full(BACKEND_CUDA, &node->cuda_fault);
    if (!name || backend == BACKEND_OPENCL)
        backend_try_in_full(BACKEND_OPENCL, &node->opencl_fault);
    add_devices(node, name ? backend : BACKEND_CUDA, !name);
    if (!name)
        add_devices(node, BACKEND_OPENCL, true);
    if (backend == BACKEND_OPENCL)
        borrow_specifications(node);
    count_cards(node, !name || plan->is_one_of_many);
    node->has_only_integrated = !name && node->devices && standing_of(node->devices) == STANDING_INTEGRATED;
    return true;
}

void inventory_free(Inventory *inventory) {
    free(inventory->devices);
    text_free(&inventory->absence);
}
