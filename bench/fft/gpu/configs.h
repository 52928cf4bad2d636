/* The configurations of the GPU's `tuned`. A plan has several passes, and each runs one of them. */
#pragma once

#include "bench/fft/fft.h"

typedef struct FftConfig {
    bool is_strided;  /* it is for passes that read columns, or else rows */
    unsigned points;  /* the most that a thread holds, and so the largest radix */
    unsigned threads; /* the most in a block */
} FftConfig;

/* Ends with an entry of no threads. */
extern const FftConfig fft_configs[];

/* The first that covers such a tile, or NULL. */
const FftConfig *fft_config_find(bool is_strided, unsigned points, unsigned threads);
Label fft_config_name(int index);
