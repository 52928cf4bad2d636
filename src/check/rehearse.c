/* The node check's own kernels, for `gpubench compile`. */
#include "src/check/burn/burner.h"
#include "src/check/check.h"

void check_rehearse(Rehearsal *rehearsal, const DeviceInfo *card) {
    Device *device = stand_in_open(card);
    Products products;
    products_open(&products, device, NULL, &(Operands){0});
    products_close(&products);
    Units units;
    units_open(&units, device);
    units_close(&units);
    stand_in_add_binaries(device, &rehearsal->binaries);
    device_close(device);
}
