#include "bench/fft/gpu/configs.h"

/* clang-format off */
const FftConfig fft_configs[] = {
    {false, 8, 128}, {false, 8, 256},
    {false, 16, 64}, {false, 16, 128}, {false, 16, 256}, {false, 16, 512}, {false, 16, 1024},
    {false, 32, 128}, {false, 32, 256}, {false, 32, 512},

    {true, 8, 128}, {true, 8, 256},
    {true, 16, 64}, {true, 16, 128}, {true, 16, 256}, {true, 16, 512}, {true, 16, 1024},
    {true, 32, 128}, {true, 32, 256}, {true, 32, 512},
    {0},
};
/* clang-format on */

const FftConfig *fft_config_find(bool is_strided, unsigned points, unsigned threads) {
    for (const FftConfig *config = fft_configs; config->threads; config++)
        if (config->is_strided == is_strided && config->points >= points && config->threads >= threads)
            return config;
    return NULL;
}

Label fft_config_name(int index) {
    const FftConfig *config = &fft_configs[index];
    if (!config->threads)
        return (Label){""};
    return label_printf("%s-p%u-t%u", config->is_strided ? "columns" : "rows", config->points,
                        config->threads);
}
