/* One device's load: bursts of products with copies beside them, the units' kernels in between, and now and
 * then a rest. It has no thread or clock of its own. */
#pragma once

#include "src/check/burn/products.h"
#include "src/check/burn/transfers.h"
#include "src/check/burn/units.h"

/* It must not move once it is open. */
typedef struct Burner {
    Device *device;
    Products products;
    Units units;
    Transfers transfers;
    double product_ns;         /* in the last burst */
    double burst_ns, units_ns; /* spent so far */
} Burner;

/* Close it whether or not this succeeds. Errors stay on the device. `size` is as for products_open. */
void burner_open(Burner *burner, Device *device, const char *size, Operands *operands);
void burner_close(Burner *burner);
/* Products for about that long, and one at least. Gives how many. The device must be entered. */
uint64_t burner_burst(Burner *burner, double duration_ns);
/* Gives the units their share of the time so far. */
void burner_run_units(Burner *burner);
/* Sets ERROR_WRONG if any result has been wrong. */
void burner_find_fault(const Burner *burner, Error *fault);

typedef struct Rest {
    double begin_ns, end_ns;
} Rest;

/* The first rest that ends after `elapsed_ns`. All devices keep to this one schedule, so that the power
 * supply meets their steps together. */
Rest burner_next_rest(double elapsed_ns, double duration_ns);
