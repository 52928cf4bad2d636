#include "bench/fft/gpu/configs.h"

#include "bench/fft/gpu/pass.h"

/* The planner tries the register kernel's entries in this order, the largest tile first. Later ones are for
 * devices with less shared memory, and for problems that would leave multiprocessors idle. */
/* clang-format off */
const FftConfig fft_configs[] = {
    {FAMILY_REGISTERS, 32, 512, {{TYPE_F32, TILE_ANY_ROWS | TILE_CHIRP, 16384},
                                 {TYPE_F32, TILE_LOW_COLUMNS, 8192 | 16384}}},
    {FAMILY_REGISTERS, 16, 1024, {{TYPE_F32, TILE_COLUMNS, 2048 | 4096}}},
    {FAMILY_REGISTERS, 32, 256, {{TYPE_F32, TILE_ANY_ROWS | TILE_CHIRP, 8192},
                                 {TYPE_F32, TILE_COLUMNS | TILE_TRANSPOSE, 512 | 1024 | 2048},
                                 {TYPE_F32, TILE_LOW_COLUMNS, 4096}}},
    {FAMILY_REGISTERS, 16, 512, {{TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS, 8192}}},
    {FAMILY_REGISTERS, 16, 256, {{TYPE_F32, TILE_ANY_ROWS, 4096},
                                 {TYPE_F32, TILE_COLUMNS | TILE_TRANSPOSE, 64 | 128 | 256 | 1024},
                                 {TYPE_F32, TILE_LOW_COLUMNS | TILE_CHIRP, 2048 | 4096},
                                 {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS | TILE_CHIRP, 4096},
                                 {TYPE_F64, TILE_COLUMNS | TILE_TRANSPOSE, 1024}}},
    {FAMILY_REGISTERS, 16, 128, {{TYPE_F32, TILE_ANY_ROWS, 64 | 128 | 256 | 512 | 1024 | 2048},
                                 {TYPE_F32, TILE_COLUMNS | TILE_TRANSPOSE, 64 | 128 | 256 | 512},
                                 {TYPE_F32, TILE_COLUMNS, 32},
                                 {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS | TILE_CHIRP, 2048},
                                 {TYPE_F64, TILE_COLUMNS | TILE_TRANSPOSE, 128 | 256 | 512}}},
    {FAMILY_REGISTERS, 8, 256, {{TYPE_F32, TILE_COLUMNS, 128 | 256 | 512}}},
    {FAMILY_REGISTERS, 16, 64, {{TYPE_F32, TILE_LOW_COLUMNS | TILE_CHIRP, 64 | 128 | 256 | 512 | 1024},
                                {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS | TILE_CHIRP, 64 | 128 | 256 | 512 | 1024},
                                {TYPE_F64, TILE_COLUMNS | TILE_TRANSPOSE, 64},
                                {TYPE_F64, TILE_COLUMNS, 32}}},
    {FAMILY_REGISTERS, 8, 128, {{TYPE_F32, TILE_ANY_ROWS | TILE_LOW_COLUMNS, 128 | 256 | 512}}},

    {FAMILY_IN_PLACE, 16, 128},
    {FAMILY_IN_PLACE, 16, 256},
    {FAMILY_IN_PLACE, 16, 512},
    {FAMILY_IN_PLACE, 31, 128},
    {FAMILY_IN_PLACE, 31, 256},

    {FAMILY_MIXED, 16, 128},
    {FAMILY_MIXED, 16, 256},
    {FAMILY_MIXED, 16, 512},

    {FAMILY_SHORT, 0, SHORT_ROWS},
    {0},
};
/* clang-format on */

const FftConfig *fft_config_find(Family family, unsigned points, unsigned threads) {
    const FftConfig *config = fft_configs;
    while (config->threads &&
           (config->family != family || config->points != points || config->threads != threads))
        config++;
    return config;
}

Label fft_config_name(int index) {
    static const char *const families[] = {"reg", "inplace", "mixed", "short"};
    const FftConfig *config = &fft_configs[index];
    if (!config->threads)
        return (Label){""};
    if (!config->points)
        return label_printf("%s-t%u", families[config->family], config->threads);
    return label_printf("%s-p%u-t%u", families[config->family], config->points, config->threads);
}
