#include "src/check/burn/transfers.h"

#include "base/random.h"

#include <inttypes.h>
#include <string.h>

enum { WINDOWS = 16 };

void transfers_open(Transfers *transfers, Device *device) {
    const DeviceInfo *info = &device->info;
    uint64_t bytes = info->uses_host_memory ? 256 << 10 : size_min(32 << 20, device->budget / 1024 * 16);
    uint64_t shift = size_max(4096, info->alignment), whole = bytes + WINDOWS * shift;
    *transfers = (Transfers){comparer_open(device), device_queue(device, 1), bytes, shift};
    transfers->original = device_pin(device, whole);
    transfers->downloaded = device_pin(device, bytes);
    transfers->resident = device_allocate(device, whole);
    transfers->uploaded = device_allocate(device, bytes);
    transfers->expected = device_allocate(device, bytes);
    uint64_t *words = transfers->original.data;
    for (uint64_t i = 0; words && i < whole / sizeof *words; i++)
        words[i] = random_bits(1, i);
    queue_upload(transfers->comparer.queue, transfers->resident, words);
    queue_finish(transfers->comparer.queue);
}

void transfers_close(Transfers *transfers) {
    Device *device = transfers->comparer.device;
    device_unpin(device, transfers->original);
    device_unpin(device, transfers->downloaded);
    device_free(transfers->resident);
    device_free(transfers->uploaded);
    device_free(transfers->expected);
    comparer_close(&transfers->comparer);
}

static uint64_t window_start(const Transfers *transfers) {
    return transfers->scores[DIRECTION_UP].compared % WINDOWS * transfers->shift;
}

static const uint8_t *host_window(const Transfers *transfers) {
    return (const uint8_t *)transfers->original.data + window_start(transfers);
}

static Span device_window(const Transfers *transfers) {
    return span_part(transfers->resident, window_start(transfers), transfers->bytes);
}

void transfers_start(Transfers *transfers) {
    if (!device_ok(transfers->comparer.device))
        return;
    queue_upload(transfers->queue, transfers->uploaded, host_window(transfers));
    queue_download(transfers->queue, transfers->downloaded.data, device_window(transfers));
}

static void note_fault(Score *score, const char *direction, uint64_t offset) {
    score->where = error_ok(&score->fault) ? offset : score->where;
    error_set(&score->fault, ERROR_WRONG, "host link: %s %" PRIu64 " arrived changed, first at byte %" PRIu64,
              direction, score->compared + 1, offset);
}

static void compare_download(Transfers *transfers) {
    const uint8_t *found = transfers->downloaded.data, *expected = host_window(transfers);
    if (memcmp(found, expected, transfers->bytes) == 0)
        return;
    uint64_t offset = 0;
    while (offset + 1 < transfers->bytes && found[offset] == expected[offset])
        offset++;
    note_fault(&transfers->scores[DIRECTION_DOWN], "download", offset);
}

void transfers_finish(Transfers *transfers, Direction flawed) {
    Comparer *comparer = &transfers->comparer;
    queue_finish(transfers->queue);
    if (!device_ok(comparer->device))
        return;
    if (flawed == DIRECTION_UP)
        comparer_spoil(comparer, transfers->uploaded, transfers->bytes / 2, UINT32_MAX, 1);
    if (flawed == DIRECTION_DOWN)
        ((uint8_t *)transfers->downloaded.data)[transfers->bytes / 2] ^= 1;
    /* The windows overlap, so a kernel cannot be given them. */
    queue_copy(comparer->queue, transfers->expected, device_window(transfers));
    comparer_add(comparer, transfers->uploaded, transfers->expected);
    compare_download(transfers);
    Mismatches found = comparer_collect(comparer);
    if (found.bits)
        note_fault(&transfers->scores[DIRECTION_UP], "upload", found.first_word * sizeof(uint32_t));
    transfers->scores[DIRECTION_UP].compared++;
    transfers->scores[DIRECTION_DOWN].compared++;
}
