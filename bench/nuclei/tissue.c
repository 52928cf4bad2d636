/* Generated tissue: noisy, unevenly lit, with an elliptical nucleus at most sites of a jittered grid.
 * Two more cover the first pixel and the last, so that a variant cannot leave out an edge unnoticed. */
#include "bench/nuclei/nuclei.h"

#include "base/random.h"

#include <math.h>

/* A corner's nucleus is centred this far from both edges, and lies within the reach. */
enum { SITE = 32, CORNER_INSET = 2, CORNER_RADIUS = 8, CORNER_REACH = 12 };

typedef struct Ellipse {
    bool exists;
    uint64_t site;
    double x, y, long_radius, short_radius, cosine, sine, contrast;
} Ellipse;

static uint64_t sites_along(uint32_t pixels) {
    return size_divide_up(pixels, SITE);
}

uint64_t tissue_sites(Frame frame) {
    return sites_along(frame.width) * sites_along(frame.height);
}

static Ellipse corner_disc(uint64_t site, double x, double y) {
    return (Ellipse){true, site, x, y, CORNER_RADIUS, CORNER_RADIUS, .cosine = 1, .contrast = 130};
}

/* It stays inside its site, but for the last corner's, which takes every site that it reaches. */
static Ellipse ellipse_at(Frame frame, uint64_t seed, uint32_t column, uint32_t row) {
    if ((column + 1) * SITE + CORNER_REACH > frame.width && (row + 1) * SITE + CORNER_REACH > frame.height)
        return corner_disc(tissue_sites(frame) - 1, frame.width - 1.0 - CORNER_INSET,
                           frame.height - 1.0 - CORNER_INSET);
    if (column == 0 && row == 0)
        return corner_disc(0, CORNER_INSET, CORNER_INSET);
    uint64_t own = random_bits(~seed, (uint64_t)row << 32 | column);
    double angle = M_PI * random_signed(own, 0), long_radius = 7.5 + 1.5 * random_signed(own, 1);
    return (Ellipse){column < frame.width / SITE && row < frame.height / SITE && random_signed(own, 2) < 0.7,
                     row * sites_along(frame.width) + column,
                     (column + 0.5) * SITE + 6 * random_signed(own, 3),
                     (row + 0.5) * SITE + 6 * random_signed(own, 4),
                     long_radius,
                     long_radius * (0.83 + 0.17 * random_signed(own, 5)),
                     cos(angle),
                     sin(angle),
                     70 + 20 * random_signed(own, 6)};
}

/* 0 at the centre, and 1 on the outline. */
static double reach_of(const Ellipse *ellipse, double x, double y) {
    double along =
        ((x - ellipse->x) * ellipse->cosine + (y - ellipse->y) * ellipse->sine) / ellipse->long_radius;
    double across =
        ((y - ellipse->y) * ellipse->cosine - (x - ellipse->x) * ellipse->sine) / ellipse->short_radius;
    return ellipse->exists ? sqrt(along * along + across * across) : INFINITY;
}

uint64_t tissue_count(Frame frame, uint64_t seed) {
    uint64_t count = 0;
    for (uint64_t site = 0, across = sites_along(frame.width); site < tissue_sites(frame); site++) {
        Ellipse ellipse = ellipse_at(frame, seed, (uint32_t)(site % across), (uint32_t)(site / across));
        count += ellipse.exists && ellipse.site == site;
    }
    return count;
}

uint64_t tissue_find(Frame frame, uint64_t seed, double x, double y) {
    uint32_t column = (uint32_t)(x / SITE), row = (uint32_t)(y / SITE);
    Ellipse ellipse = ellipse_at(frame, seed, column, row);
    return reach_of(&ellipse, x, y) <= 1 ? ellipse.site : UINT64_MAX;
}

/* The sum of four uniform numbers, which is near enough to normal, with a deviation of 12. */
static double noise_at(uint64_t seed, uint64_t pixel) {
    uint64_t bits = random_bits(seed, pixel), sum = 0;
    for (int i = 0; i < 4; i++)
        sum += bits >> 16 * i & 0xffff;
    return ((double)sum / 0xffff - 2) * 12 * sqrt(3);
}

void tissue_draw(Frame frame, uint64_t seed, uint8_t *image) {
#pragma omp parallel for schedule(static) if (frame.height > 256)
    for (uint32_t y = 0; y < frame.height; y++) {
        for (uint32_t left = 0; left < frame.width; left += SITE) {
            Ellipse ellipse = ellipse_at(frame, seed, left / SITE, y / SITE);
            for (uint32_t x = left; x < lesser(left + SITE, frame.width); x++) {
                uint64_t pixel = (uint64_t)y * frame.width + x;
                double cover = fmin(fmax((1 - reach_of(&ellipse, x, y)) * ellipse.short_radius + 0.5, 0), 1);
                double tissue = 80 + 30 * sin(x / 150.0 + y / 230.0) + 5 * sin(x / 7.0 - y / 11.0);
                image[pixel] =
                    (uint8_t)fmin(fmax(tissue + cover * ellipse.contrast + noise_at(seed, pixel), 0), 255);
            }
        }
    }
}
