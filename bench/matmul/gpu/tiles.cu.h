/* What all the CUDA-only kernels share. */
#pragma once

DEVICE u32 shared_address(const void *pointer) {
    return (u32)__cvta_generic_to_shared(pointer);
}

/* Tiles are numbered down the columns of a band of `band` rows, so that those in progress at one time form a
 * square, and share their operands in the L2 cache. */
DEVICE uint2 tile_at(u32 index, u32 down, u32 across, u32 band) {
    u32 first = index / across / band * band, height = min(band, down - first), rest = index - first * across;
    return make_uint2(rest / height, first + rest % height);
}
