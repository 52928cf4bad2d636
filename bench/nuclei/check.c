/* The labels must equal those of a reference, which shares the formulas (rules.cl.h) with the variants, and
 * none of their bookkeeping: it has no lists or windows, and looks at every pixel near a region for each
 * step. */
#include "bench/nuclei/nuclei.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST = 75 }; /* window_side at the largest radius */

typedef struct Grower {
    Frame frame;
    const uint8_t *stain;
    uint16_t *labels;
    int left, top;                   /* of the window, in the image */
    uint16_t joined[WIDEST][WIDEST]; /* the region's area once it had the pixel, or 0 */
} Grower;

static const int STEPS[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};

static bool is_inside(const Grower *grower, int x, int y) {
    return (u32)(grower->left + x) < grower->frame.width && (u32)(grower->top + y) < grower->frame.height;
}

static uint64_t pixel_of(const Grower *grower, int x, int y) {
    return (uint64_t)nearest_in(grower->top + y, grower->frame.height) * grower->frame.width +
           nearest_in(grower->left + x, grower->frame.width);
}

/* Returns whether the pixel touches another nucleus. */
static bool join(Grower *grower, Region *region, int x, int y) {
    int own = grower->stain[pixel_of(grower, x, y)];
    bool touches = false;
    grower->joined[y][x] = (uint16_t)++region->area;
    region->stain += (u32)own;
    region->x += (u32)x;
    region->y += (u32)y;
    for (int i = 0; i < 4; i++) {
        int next_x = x + STEPS[i][0], next_y = y + STEPS[i][1];
        region->contrast += own - grower->stain[pixel_of(grower, next_x, next_y)];
        region->edges = grower->joined[next_y][next_x] ? region->edges - 1 : region->edges + 1;
        touches |= is_inside(grower, next_x, next_y) && grower->labels[pixel_of(grower, next_x, next_y)];
    }
    return touches;
}

/* `box` is the region's least and greatest x, then y. */
static u32 best_neighbour(const Grower *grower, Aim aim, const int box[4]) {
    u32 best = UINT32_MAX;
    for (int y = box[2] - 1; y <= box[3] + 1; y++) {
        for (int x = box[0] - 1; x <= box[1] + 1; x++) {
            const uint16_t *here = &grower->joined[y][x];
            if (*here || !(here[-1] | here[1] | grower->joined[y - 1][x] | grower->joined[y + 1][x]) ||
                !is_inside(grower, x, y))
                continue;
            u32 stain = grower->stain[pixel_of(grower, x, y)];
            best =
                stain < LEAST_STAIN ? best : lesser(best, pixel_key(aim, pixel_pack((u32)x, (u32)y, stain)));
        }
    }
    return best;
}

static void grow(Grower *grower, u32 seed_x, u32 seed_y) {
    Frame frame = grower->frame;
    int side = (int)window_side(frame), x = side / 2, y = side / 2, box[4] = {x, x, y, y};
    grower->left = (int)seed_x - x;
    grower->top = (int)seed_y - y;
    memset(grower->joined, 0, (size_t)side * sizeof grower->joined[0]);
    Region region = {0};
    u32 best_score = frame.least_score, best_area = 0;
    for (u32 key = 0; key != UINT32_MAX; x = (int)(key & 127), y = (int)(key >> 7 & 127)) {
        bool is_last = join(grower, &region, x, y) || is_at_radius(frame, (u32)x, (u32)y);
        if (region_score(frame, region) > best_score) {
            best_score = region_score(frame, region);
            best_area = region.area;
        }
        memcpy(box,
               (int[]){x < box[0] ? x : box[0], x > box[1] ? x : box[1], y < box[2] ? y : box[2],
                       y > box[3] ? y : box[3]},
               sizeof box);
        key = is_last ? UINT32_MAX : best_neighbour(grower, region_aim(region), box);
    }
    for (y = box[2]; y <= box[3]; y++)
        for (x = box[0]; x <= box[1]; x++)
            if (grower->joined[y][x] && grower->joined[y][x] <= best_area)
                grower->labels[pixel_of(grower, x, y)] = label_for(frame, (u32)x, (u32)y);
}

static void grow_in_cell(Frame frame, const uint8_t *stain, uint16_t *labels, u32 column, u32 row) {
    Grower grower = {frame, stain, labels};
    u32 seeds[WIDEST * WIDEST / 4], count = 0;
    for (u32 y = row * frame.cell; y < lesser((row + 1) * frame.cell, frame.height); y++) {
        for (u32 x = column * frame.cell; x < lesser((column + 1) * frame.cell, frame.width); x++) {
            if (!is_seed(frame, stain, x, y))
                continue;
            u32 at = count++;
            for (; at > 0 && stain[seeds[at - 1]] < stain[y * frame.width + x]; at--)
                seeds[at] = seeds[at - 1];
            seeds[at] = y * frame.width + x;
        }
    }
    for (u32 i = 0; i < count; i++)
        if (!labels[seeds[i]])
            grow(&grower, seeds[i] % frame.width, seeds[i] / frame.width);
}

static void filter(Frame frame, const uint8_t *image, uint8_t *even, uint8_t *stain) {
    Sums *sums = memory_new((size_t)frame.columns * frame.rows, sizeof *sums);
    Corner *corners = memory_new((size_t)(frame.columns + 1) * (frame.rows + 1), sizeof *corners);
    u32 pixels = frame.width * frame.height;
    for (u32 i = 0; i < pixels; i++) {
        Sums *cell = &sums[i / frame.width / frame.cell * frame.columns + i % frame.width / frame.cell];
        cell->values += image[i];
        cell->squares += (u32)image[i] * image[i];
    }
    for (u32 i = 0; i < (frame.columns + 1) * (frame.rows + 1); i++)
        corners[i] = corner_at(frame, sums, i % (frame.columns + 1), i / (frame.columns + 1));
#pragma omp parallel for schedule(static) if (pixels > 1 << 16)
    for (u32 i = 0; i < pixels; i++)
        even[i] = wallis_at(frame, corners, image, i % frame.width, i / frame.width);
#pragma omp parallel for schedule(static) if (pixels > 1 << 16)
    for (u32 i = 0; i < pixels; i++)
        stain[i] = mean_at(frame, even, i % frame.width, i / frame.width);
    free(sums);
    free(corners);
}

static uint64_t seed_of(Frame frame, const uint16_t *labels, uint64_t pixel) {
    uint64_t side = window_side(frame);
    return pixel - (labels[pixel] / side - side / 2) * frame.width - (labels[pixel] % side - side / 2);
}

uint64_t nuclei_owner(Frame frame, const Reference *reference, uint64_t pixel) {
    uint64_t seed = seed_of(frame, reference->labels, pixel), low = 0;
    for (uint64_t high = reference->count; high - low > 1;) {
        uint64_t middle = low + (high - low) / 2;
        *(reference->nuclei[middle].seed <= seed ? &low : &high) = middle;
    }
    return low;
}

static bool list_nuclei(Problem *problem, Frame frame, Reference *reference, Error *error) {
    u16 centre = label_for(frame, frame.radius + 1, frame.radius + 1);
    for (uint64_t i = 0; i < problem->elements; i++)
        reference->count += reference->labels[i] == centre;
    Nucleus *nuclei = reference->nuclei = problem_allocate(problem, reference->count * sizeof *nuclei, error);
    for (uint64_t i = 0, count = 0; nuclei && i < problem->elements; i++)
        if (reference->labels[i] == centre)
            nuclei[count++] = (Nucleus){(uint32_t)i};
    for (uint64_t i = 0; nuclei && i < problem->elements; i++) {
        if (reference->labels[i]) {
            Nucleus *nucleus = &nuclei[nuclei_owner(frame, reference, i)];
            uint64_t x = i % frame.width, y = i / frame.width;
            nucleus->area++;
            nucleus->x += ((double)x - nucleus->x) / nucleus->area;
            nucleus->y += ((double)y - nucleus->y) / nucleus->area;
        }
    }
    return nuclei;
}

/* A detection is right if its centre is in a drawn nucleus that no earlier one has claimed. */
static Label describe(const Problem *problem, Frame frame, const Reference *reference) {
    uint64_t drawn = problem->source ? 0 : tissue_count(frame, problem->seed), right = 0;
    if (!drawn || !reference->count)
        return label_printf("nuclei=%" PRIu64, reference->count);
    bool *claimed = memory_new(tissue_sites(frame), sizeof *claimed);
    for (uint64_t i = 0; i < reference->count; i++) {
        uint64_t site = tissue_find(frame, problem->seed, reference->nuclei[i].x, reference->nuclei[i].y);
        if (site != UINT64_MAX && !claimed[site]) {
            claimed[site] = true;
            right++;
        }
    }
    free(claimed);
    return label_printf("nuclei=%" PRIu64 " precision=%.3f recall=%.3f", reference->count,
                        (double)right / (double)reference->count, (double)right / (double)drawn);
}

bool nuclei_make_reference(Problem *problem, Error *error) {
    Frame frame = nuclei_frame(problem);
    Reference *reference = problem->reference = problem_allocate(problem, sizeof *reference, error);
    uint16_t *labels = problem_allocate(problem, problem->outputs[0].bytes, error);
    uint8_t *stain = problem_allocate(problem, problem->elements, error);
    if (!error_ok(error))
        return false;
    *reference = (Reference){labels};
    filter(frame, problem->inputs[0].data, (uint8_t *)labels, stain);
    memset(labels, 0, problem->outputs[0].bytes);
    for (u32 colour = 0; colour < COLOURS; colour++) {
#pragma omp parallel for schedule(dynamic) if (frame.rows > 4)
        for (u32 row = colour / 2; row < frame.rows; row += 2)
            for (u32 column = colour % 2; column < frame.columns; column += 2)
                grow_in_cell(frame, stain, labels, column, row);
    }
    if (!list_nuclei(problem, frame, reference, error))
        return false;
    reference->answer = describe(problem, frame, reference);
    return true;
}

void nuclei_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    const Reference *reference = problem->reference;
    const uint16_t *got = outputs[0];
    uint64_t width = problem->shape.extent[0], at = 0;
    while (at < problem->elements && got[at] == reference->labels[at])
        at++;
    if (at == problem->elements)
        snprintf(verdict->answer, sizeof verdict->answer, "%s", reference->answer.text);
    else
        error_set(&verdict->failure, ERROR_WRONG,
                  "the pixel at x=%" PRIu64 " y=%" PRIu64 " has label %d, expected %d", at % width,
                  at / width, got[at], reference->labels[at]);
}
