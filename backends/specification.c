#include "backends/specification.h"

Specification specification_of(const DeviceInfo *card, CardReport report) {
    /* Multiply-adds per multiprocessor and cycle. */
    static const struct {
        int capability, f32, f64;
    } designs[] = {{75, 64, 2},   {80, 64, 32},   {86, 128, 2},  {89, 128, 2},
                   {90, 128, 64}, {100, 128, 64}, {103, 128, 2}, {120, 128, 2}};
    /* An integrated GPU's clocks follow its power mode, and what it calls its memory's clock may be the data
     * rate, as on GB10, or another clock altogether, as on Orin. */
    for (size_t i = 0; i < COUNT_OF(designs) && !card->uses_host_memory; i++) {
        if (designs[i].capability != card->capability)
            continue;
        double per_lane = 2e-6 * report.kilohertz * card->units, f32 = per_lane * designs[i].f32;
        /* Some models of a design have most of their f64 units turned off. */
        bool has_fewer = report.f32_per_f64 > designs[i].f32 / designs[i].f64;
        /* Memory moves data on both edges of its clock. */
        return (Specification){2e-6 * report.memory_kilohertz * report.memory_bus_bits / 8, f32,
                               has_fewer ? f32 / report.f32_per_f64 : per_lane * designs[i].f64};
    }
    return (Specification){0};
}
