#include "backends/meter.h"

#include "backends/nvml.h"
#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_counter(int file, uint64_t *microjoules) {
    char digits[32] = "", *end;
    if (pread(file, digits, sizeof digits - 1, 0) <= 0)
        return false;
    *microjoules = strtoull(digits, &end, 10);
    return end != digits;
}

static const char *zone_file(Text *path, int zone, const char *name) {
    const char *folder = getenv("GPUBENCH_POWERCAP");
    text_free(path);
    text_append(path, "%s/intel-rapl:%d/%s", folder && *folder ? folder : "/sys/class/powercap", zone, name);
    return path->data;
}

/* AMD's zones have Intel's name too. Other zones, such as the whole platform, would count a package twice. */
static void open_zone(Meter *meter, int zone, Error *error) {
    Text path = {0};
    Package package = {0};
    char rest[32];
    if (system_read_line(zone_file(&path, zone, "name"), "package", rest, sizeof rest)) {
        system_read_number(zone_file(&path, zone, "max_energy_range_uj"), "", &package.range);
        package.file = open(zone_file(&path, zone, "energy_uj"), O_RDONLY | O_CLOEXEC);
        if (package.file < 0)
            error_set(error, ERROR_LIMIT, "cannot read %s: %s%s", path.data, strerror(errno),
                      errno == EACCES ? " (run as root, or have root make it readable)" : "");
        else if (!read_counter(package.file, &package.last))
            error_set(error, ERROR_LIMIT, "%s holds no number", path.data);
        if (package.file >= 0)
            meter->packages[meter->package_count++] = package;
    }
    text_free(&path);
}

bool meter_open(Meter *meter, const DeviceInfo *device, Error *error) {
    *meter = (Meter){device, device->is_gpu ? 100e6 : 1e6};
    if (device->is_gpu)
        return !isnan(meter_read(meter)) ||
               error_set(error, ERROR_LIMIT, "NVML gives no energy counter for this card");
    for (int zone = 0; zone < METER_PACKAGES && error_ok(error); zone++)
        open_zone(meter, zone, error);
    if (!meter->package_count)
        error_set(error, ERROR_LIMIT, "this machine shows no RAPL counters, as is usual in a virtual one");
    if (!error_ok(error))
        meter_close(meter);
    return error_ok(error);
}

double meter_read(Meter *meter) {
    if (meter->device->is_gpu)
        return nvml_joules(meter->device->id);
    for (Package *package = meter->packages; package < meter->packages + meter->package_count; package++) {
        uint64_t now;
        if (!read_counter(package->file, &now) || (now < package->last && package->last > package->range))
            return NAN;
        meter->joules += 1e-6 * (double)(now - package->last + (now < package->last ? package->range : 0));
        package->last = now;
    }
    return meter->joules;
}

void meter_close(Meter *meter) {
    while (meter->package_count)
        close(meter->packages[--meter->package_count].file);
}
