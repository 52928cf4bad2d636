/* The formulas of nucleus detection, for C and kernels alike. All are in integers, so every device agrees.
 *
 * The image is cut into square cells of 2 * radius + 2 pixels, coloured like the corners of a 2 x 2 block.
 * Two cells of one colour are too far apart for their nuclei to touch. Colours take turns, and within a cell
 * seeds go from the strongest down, so the labels do not depend on how many cells are worked on at once. */
#pragma once

typedef struct Frame {
    u32 width, height, radius, cell, columns, rows; /* the last two count cells */
    u32 least_score;                                /* of a nucleus: see region_score */
} Frame;

#define COLOURS 4
#define BACKGROUND 96                /* the local mean after the Wallis filter */
#define LEAST_STAIN (BACKGROUND + 1) /* of a region's pixel */
#define LEAST_SEED (BACKGROUND + 24)
#define SEED_REACH 2 /* a seed is the strongest pixel this far each way */

typedef struct Sums {
    u32 values, squares;
} Sums;

/* At a corner of the cells, for the four round it: 16 times their mean, and 256 times the gain. */
typedef struct Corner {
    i32 mean, gain;
} Corner;

DEVICE u32 lesser(u32 a, u32 b) {
    return a < b ? a : b;
}

DEVICE u32 whole_root(u32 value) {
    u32 root = 0;
    for (u32 bit = 1 << 15; bit; bit /= 2)
        root += (root + bit) * (root + bit) <= value ? bit : 0;
    return root;
}

/* Wallis's gain, 48 / (deviation + 16): it evens out contrast, and has a limit where there is only noise. */
DEVICE Corner corner_at(Frame frame, const GLOBAL Sums *sums, u32 column, u32 row) {
    u32 left = column - (column > 0), top = row - (row > 0);
    u32 right = lesser(column + 1, frame.columns), bottom = lesser(row + 1, frame.rows);
    u64 values = 0, squares = 0;
    for (u32 y = top; y < bottom; y++) {
        for (u32 x = left; x < right; x++) {
            values += sums[y * frame.columns + x].values;
            squares += sums[y * frame.columns + x].squares;
        }
    }
    u64 count = (u64)(lesser(right * frame.cell, frame.width) - left * frame.cell) *
                (lesser(bottom * frame.cell, frame.height) - top * frame.cell);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every corner touches a cell */
    u32 deviation = whole_root((u32)(256 * (squares * count - values * values) / (count * count)));
    Corner corner = {(i32)(16 * values / count), (i32)(48 * 16 * 256 / (deviation + 16 * 16))};
    return corner;
}

DEVICE Corner corner_between(Frame frame, Corner from, Corner to, u32 pixels) {
    i32 share = (i32)(pixels * (65536 / frame.cell) >> 8);
    Corner corner = {from.mean + ((to.mean - from.mean) * share >> 8),
                     from.gain + ((to.gain - from.gain) * share >> 8)};
    return corner;
}

/* The corners' values down the left edge of cell `column`, at pixel row `y`. */
DEVICE Corner corner_on_edge(Frame frame, const GLOBAL Corner *corners, u32 column, u32 y) {
    const GLOBAL Corner *upper = corners + (y / frame.cell * (frame.columns + 1) + column);
    return corner_between(frame, upper[0], upper[frame.columns + 1], y % frame.cell);
}

DEVICE u8 wallis(Corner here, u8 value) {
    i32 stain = BACKGROUND + ((16 * value - here.mean) * here.gain >> 12);
    return (u8)(stain < 0 ? 0 : stain > 255 ? 255 : stain);
}

DEVICE u8 wallis_at(Frame frame, const GLOBAL Corner *corners, const GLOBAL u8 *image, u32 x, u32 y) {
    Corner left = corner_on_edge(frame, corners, x / frame.cell, y),
           right = corner_on_edge(frame, corners, x / frame.cell + 1, y);
    return wallis(corner_between(frame, left, right, x % frame.cell), image[y * frame.width + x]);
}

/* Past an edge the image repeats its last pixel. */
DEVICE u32 nearest_in(i32 place, u32 length) {
    return place < 0 ? 0 : lesser((u32)place, length - 1);
}

DEVICE u8 ninth(u32 sum) {
    return (u8)((sum + 4) / 9);
}

DEVICE u8 mean_at(Frame frame, const GLOBAL u8 *image, u32 x, u32 y) {
    u32 sum = 0;
    for (i32 dy = -1; dy <= 1; dy++)
        for (i32 dx = -1; dx <= 1; dx++)
            sum += image[nearest_in((i32)y + dy, frame.height) * frame.width +
                         nearest_in((i32)x + dx, frame.width)];
    return ninth(sum);
}

/* Of equal pixels, the first in reading order is the seed. */
DEVICE bool is_seed(Frame frame, const GLOBAL u8 *stain, u32 x, u32 y) {
    u32 index = y * frame.width + x, own = stain[index];
    if (own < LEAST_SEED)
        return false;
    for (i32 dy = -SEED_REACH; dy <= SEED_REACH; dy++) {
        for (i32 dx = -SEED_REACH; dx <= SEED_REACH; dx++) {
            u32 other =
                nearest_in((i32)y + dy, frame.height) * frame.width + nearest_in((i32)x + dx, frame.width);
            if ((u32)stain[other] + (other < index) > own)
                return false;
        }
    }
    return true;
}

/* A region lives in a window with its seed in the middle. A pixel there is packed as x | y << 7 | stain
 * << 14. */
DEVICE u32 window_side(Frame frame) {
    return 2 * frame.radius + 3;
}

DEVICE u32 pixel_pack(u32 x, u32 y, u32 stain) {
    return x | y << 7 | stain << 14;
}

/* A label says where its pixel lies from its seed, so it is the same in any tile. 0 is no nucleus. */
DEVICE u16 label_for(Frame frame, u32 x, u32 y) {
    return (u16)(y * window_side(frame) + x);
}

typedef struct Region {
    u32 area, stain, x, y; /* the last three are sums */
    i32 contrast;          /* across the boundary's edges, in all */
    u32 edges;
} Region;

/* What the next pixel should be like: 16 times the mean stain, and 4 times the centre. */
typedef struct Aim {
    i32 stain, x, y, pull;
} Aim;

DEVICE Aim region_aim(Region region) {
    Aim aim = {(i32)(16 * region.stain / region.area), (i32)(4 * region.x / region.area),
               (i32)(4 * region.y / region.area), (i32)(19300 / (region.area + 8))};
    return aim;
}

/* The least key is the best pixel: likest in stain, and nearest to the centre for the region's size. Being
 * one radius out costs as much as six grey levels. Its low bits are the pixel's place, which breaks ties. */
DEVICE u32 pixel_key(Aim aim, u32 pixel) {
    i32 unlike = (i32)(pixel >> 14) * 16 - aim.stain;
    i32 dx = (i32)(pixel & 127) * 4 - aim.x, dy = (i32)(pixel >> 7 & 127) * 4 - aim.y;
    return (u32)((unlike < 0 ? -unlike : unlike) + ((dx * dx + dy * dy) * aim.pull >> 10)) << 14 |
           (pixel & 16383);
}

/* 256 times the mean contrast across the boundary, less in proportion as that is longer than a disc's; 0 for
 * a region that is too small to be a nucleus. */
DEVICE u32 region_score(Frame frame, Region region) {
    if (region.contrast <= 0 || 12 * region.area < frame.radius * frame.radius)
        return 0;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): contrast is across edges, so there are some */
    u32 roundness = lesser(256 * 21 * region.area / (region.edges * region.edges), 256);
    return (u32)region.contrast * roundness / region.edges;
}

DEVICE bool is_at_radius(Frame frame, u32 x, u32 y) {
    i32 dx = (i32)x - (i32)frame.radius - 1, dy = (i32)y - (i32)frame.radius - 1;
    return (u32)(dx * dx + dy * dy) >= frame.radius * frame.radius;
}
