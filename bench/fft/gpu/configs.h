/* The configurations of the GPU's `tuned`. A plan has several passes, and each runs one of them. */
#pragma once

#include "bench/fft/fft.h"

/* The kernel files that can do a pass. */
typedef enum Family { FAMILY_REGISTERS, FAMILY_IN_PLACE, FAMILY_MIXED, FAMILY_SHORT } Family;

/* The kinds of pass in registers.cl, as bits. */
typedef enum TileKind {
    TILE_ROWS = 1,
    TILE_COLUMNS = 2,
    TILE_TRANSPOSE = 4,
    TILE_LOW_ROWS = 8,
    TILE_LOW_COLUMNS = 16,
    TILE_HIGH_ROWS = 32,
    TILE_CHIRP = 64,
    TILE_ANY_ROWS = TILE_ROWS | TILE_LOW_ROWS | TILE_HIGH_ROWS,
} TileKind;

/* Passes of any of the `kinds`, at any of the `lengths`: both are powers of two, joined by `|`. */
typedef struct TileUse {
    Type type;
    unsigned kinds, lengths;
} TileUse;

enum { TILE_USES = 5 };

typedef struct FftConfig {
    Family family;
    unsigned points;         /* that a thread holds, which is the largest radix; 0 if the length decides */
    unsigned threads;        /* in a block */
    TileUse uses[TILE_USES]; /* FAMILY_REGISTERS: the passes that it serves */
} FftConfig;

/* Ends with an entry of no threads. */
extern const FftConfig fft_configs[];

/* The entry must exist. */
const FftConfig *fft_config_find(Family family, unsigned points, unsigned threads);
Label fft_config_name(int index);
