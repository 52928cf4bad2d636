/* Growing the nuclei of one cell, for C and kernels alike. The including file first defines SPACE, the kind
 * of memory that a Window is in. Loops take `first` and `stride`, so that a block can share them. */
#pragma once

#include "bench/nuclei/rules.cl.h"

/* A place holds one of these, or 1 more than its pixel's index in the list. */
#define OPEN 0
#define BARRED 0xfffe /* too faint, or outside the image */
#define HELD 0xffff   /* by another nucleus */

/* The list holds the region's pixels in the order that they joined, then its contour. */
typedef struct Window {
    SPACE u32 *list;
    SPACE u16 *places;
    SPACE u8 *stain;
} Window;

typedef struct Growth {
    Region region;
    Aim aim;
    u32 listed, best_area, best_score, is_over;
} Growth;

/* In 32-bit words. */
DEVICE u32 window_size(Frame frame) {
    return 2 * window_side(frame) * window_side(frame);
}

DEVICE Window window_in(Frame frame, SPACE u32 *memory) {
    u32 pixels = window_side(frame) * window_side(frame);
    Window window = {memory, (SPACE u16 *)(memory + pixels), (SPACE u8 *)(memory + pixels) + 2 * (u64)pixels};
    return window;
}

typedef struct Place {
    u32 x, y;
} Place;

DEVICE u32 colour_columns(Frame frame, u32 colour) {
    return (frame.columns + 1 - colour % 2) / 2;
}

DEVICE u32 colour_cells(Frame frame, u32 colour) {
    return colour_columns(frame, colour) * ((frame.rows + 1 - colour / 2) / 2);
}

/* The top left pixel of one of a colour's cells. */
DEVICE Place cell_origin(Frame frame, u32 colour, u32 index) {
    u32 across = colour_columns(frame, colour);
    Place place = {(index % across * 2 + colour % 2) * frame.cell,
                   (index / across * 2 + colour / 2) * frame.cell};
    return place;
}

/* Seeds are taken by rising key. `seeds` has a seed's stain, and 0 elsewhere. */
#define NO_KEY 0xffffffffU

DEVICE u32 seed_key(u32 stain, u32 x, u32 y) {
    return pixel_pack(x, y, 255 - stain);
}

DEVICE Place seed_place(Place origin, u32 key) {
    Place place = {origin.x + (key & 127), origin.y + (key >> 7 & 127)};
    return place;
}

/* The least key from `floor` up among the cell's seeds that no region holds. */
DEVICE u32 next_seed(Frame frame, const GLOBAL u8 *seeds, const GLOBAL u16 *labels, Place origin, u32 floor,
                     u32 first, u32 stride) {
    u32 width = lesser(frame.cell, frame.width - origin.x),
        height = lesser(frame.cell, frame.height - origin.y), least = NO_KEY;
    for (u32 i = first; i < width * height; i += stride) {
        u32 at = (origin.y + i / width) * frame.width + origin.x + i % width;
        if (seeds[at] && !labels[at] && seed_key(seeds[at], i % width, i / width) >= floor)
            least = lesser(least, seed_key(seeds[at], i % width, i / width));
    }
    return least;
}

DEVICE u16 place_for(u32 stain, u32 label) {
    return label ? HELD : stain < LEAST_STAIN ? BARRED : OPEN;
}

DEVICE void window_load(Frame frame, Window window, const GLOBAL u8 *stain, const GLOBAL u16 *labels,
                        Place seed, u32 first, u32 stride) {
    u32 side = window_side(frame);
    for (u32 i = first; i < side * side; i += stride) {
        i32 x = (i32)(seed.x + i % side - side / 2), y = (i32)(seed.y + i / side - side / 2);
        u32 at = nearest_in(y, frame.height) * frame.width + nearest_in(x, frame.width);
        window.stain[i] = stain[at];
        window.places[i] =
            (u32)x < frame.width && (u32)y < frame.height ? place_for(stain[at], labels[at]) : BARRED;
    }
}

DEVICE u32 pixel_index(Frame frame, u32 pixel) {
    return (pixel >> 7 & 127) * window_side(frame) + (pixel & 127);
}

/* An edge between two pixels adds their difference as it joins the boundary, and takes the opposite away as
 * it leaves, so the contrast changes alike in both cases. */
DEVICE void visit_neighbour(Frame frame, Window window, Growth *growth, u32 own, u32 x, u32 y) {
    u32 index = y * window_side(frame) + x, place = window.places[index], stain = window.stain[index];
    growth->region.contrast += (i32)own - (i32)stain;
    growth->region.edges += place != OPEN && place <= growth->region.area ? ~0U : 1;
    growth->is_over |= place == HELD;
    if (place == OPEN) {
        window.list[growth->listed++] = pixel_pack(x, y, stain);
        window.places[index] = (u16)growth->listed;
    }
}

/* Moves the contour's pixel whose place is in the low bits of `key` into the region. */
DEVICE void growth_add(Frame frame, Window window, Growth *growth, u32 key) {
    Region *region = &growth->region;
    u32 x = key & 127, y = key >> 7 & 127, index = pixel_index(frame, key), own = window.stain[index];
    u32 from = window.places[index], displaced = window.list[region->area];
    window.list[from - 1] = displaced;
    window.places[pixel_index(frame, displaced)] = (u16)from;
    window.list[region->area] = pixel_pack(x, y, own);
    window.places[index] = (u16)++region->area;
    region->stain += own;
    region->x += x;
    region->y += y;
    visit_neighbour(frame, window, growth, own, x, y - 1);
    visit_neighbour(frame, window, growth, own, x - 1, y);
    visit_neighbour(frame, window, growth, own, x + 1, y);
    visit_neighbour(frame, window, growth, own, x, y + 1);
    u32 score = region_score(frame, *region);
    if (score > growth->best_score) {
        growth->best_score = score;
        growth->best_area = region->area;
    }
    growth->is_over |= growth->listed == region->area || is_at_radius(frame, x, y);
    growth->aim = region_aim(*region);
}

DEVICE Growth growth_start(Frame frame, Window window) {
    Growth growth = {{0, 0, 0, 0, 0, 0}, {0, 0, 0, 0}, 1, 0, frame.least_score, 0};
    u32 seed = pixel_pack(frame.radius + 1, frame.radius + 1, 0);
    window.list[0] = seed;
    window.places[pixel_index(frame, seed)] = 1;
    growth_add(frame, window, &growth, seed);
    return growth;
}

DEVICE u32 best_of_contour(Window window, Aim aim, u32 first, u32 end, u32 stride) {
    u32 least = NO_KEY;
    for (u32 i = first; i < end; i += stride)
        least = lesser(least, pixel_key(aim, window.list[i]));
    return least;
}

DEVICE void label_region(Frame frame, Window window, GLOBAL u16 *labels, Place seed, u32 area, u32 first,
                         u32 stride) {
    for (u32 i = first; i < area; i += stride) {
        u32 x = window.list[i] & 127, y = window.list[i] >> 7 & 127;
        labels[(seed.y + y - frame.radius - 1) * frame.width + seed.x + x - frame.radius - 1] =
            label_for(frame, x, y);
    }
}

/* All of a cell, by one thread. */
DEVICE void grow_cell(Frame frame, Window window, const GLOBAL u8 *stain, const GLOBAL u8 *seeds,
                      GLOBAL u16 *labels, Place origin) {
    for (u32 key = 0; (key = next_seed(frame, seeds, labels, origin, key, 0, 1)) != NO_KEY; key++) {
        Place seed = seed_place(origin, key);
        window_load(frame, window, stain, labels, seed, 0, 1);
        Growth growth = growth_start(frame, window);
        while (!growth.is_over)
            growth_add(frame, window, &growth,
                       best_of_contour(window, growth.aim, growth.region.area, growth.listed, 1));
        label_region(frame, window, labels, seed, growth.best_area, 0, 1);
    }
}
