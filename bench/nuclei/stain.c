/* From a user's picture to a byte of stain for each pixel. None of this is timed. */
#include "bench/nuclei/nuclei.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { RED, GREEN, BLUE, CHANNELS, LEVELS = 256 };
/* Levels for each unit of optical density, in natural logarithms; and the most that clear glass shows. */
enum { DENSITY_SCALE = 128, GLASS = 32 };
enum { MOST_REACH = 12 };             /* of the smoothing, at the largest radius */
static const double MOST_NOISE = 1.4; /* in levels, after the smoothing */

/* Ruifrok and Johnston's optical densities of each stain, in red, green and blue. */
static const double HAEMATOXYLIN[] = {0.65, 0.70, 0.29}, EOSIN[] = {0.07, 0.99, 0.11},
                    DAB[] = {0.27, 0.57, 0.78};

typedef struct Pixels {
    const uint8_t *samples;
    uint64_t count, channels;
} Pixels;

/* The levels of an image's samples. */
typedef struct Spread {
    int least, median, most;
    double mean, deviation;
} Spread;

static Spread spread_of(const uint8_t *samples, uint64_t count, uint64_t stride) {
    uint64_t counts[LEVELS] = {0}, below = 0;
    for (uint64_t i = 0; i < count; i++)
        counts[samples[i * stride]]++;
    Spread spread = {0};
    double squares = 0;
    for (int level = 0; level < LEVELS; below += counts[level++]) {
        spread.least = below == 0 ? level : spread.least;
        spread.median = 2 * below < count ? level : spread.median;
        spread.most = below < count ? level : spread.most;
        spread.mean += (double)counts[level] * level / (double)count;
        squares += (double)counts[level] * level * level / (double)count;
    }
    spread.deviation = sqrt(fmax(squares - spread.mean * spread.mean, 0));
    return spread;
}

/* Fluorescence: most of the image is near its darkest, and the rest is brighter. */
static bool has_dark_ground(Spread all) {
    return all.median < all.mean && 3 * (all.median - all.least) < all.most - all.least;
}

/* Nuclear dyes such as DAPI are shown in blue. If blue has next to nothing, the liveliest channel serves. */
static uint64_t fluorescent_channel(Pixels pixels) {
    uint64_t best = 0;
    double most = 0;
    for (uint64_t channel = 0; channel < pixels.channels; channel++) {
        double deviation = spread_of(pixels.samples + channel, pixels.count, pixels.channels).deviation;
        deviation *= channel == BLUE ? 4 : 1;
        best = deviation > most ? channel : best;
        most = fmax(most, deviation);
    }
    return best;
}

/* Colour deconvolution. Stains add in optical density, so the amount of `wanted` is the density's part along
 * the normal to the other two stains. */
static void deconvolve(Pixels pixels, int white, const double wanted[], const double other[],
                       uint8_t *amounts) {
    double normal[CHANNELS], length = 0;
    for (int i = 0; i < CHANNELS; i++) {
        int next = (i + 1) % CHANNELS, last = (i + 2) % CHANNELS;
        normal[i] = EOSIN[next] * other[last] - EOSIN[last] * other[next];
        length += normal[i] * wanted[i];
    }
    float shares[CHANNELS][LEVELS];
    for (int i = 0; i < CHANNELS; i++)
        for (int level = 0; level < LEVELS; level++)
            shares[i][level] = (float)(DENSITY_SCALE * normal[i] / length * log((white + 1.0) / (level + 1)));
    for (uint64_t i = 0; i < pixels.count; i++) {
        const uint8_t *pixel = &pixels.samples[CHANNELS * i];
        float amount = shares[RED][pixel[RED]] + shares[GREEN][pixel[GREEN]] + shares[BLUE][pixel[BLUE]];
        amounts[i] = (uint8_t)(amount < 0 ? 0 : amount > 255 ? 255 : amount + 0.5F);
    }
}

/* At most 1: the factor that leaves a noisy image's noise too faint for seeds, once it is smoothed. The
 * median step between neighbours is about the noise's deviation, which a Gaussian of `blur` divides by 3.5
 * blur. */
static float quieting_gain(const uint8_t *image, uint64_t count, double blur) {
    uint64_t steps[LEVELS] = {0}, noise = 0;
    for (uint64_t i = 1; i < count; i++)
        steps[abs(image[i] - image[i - 1])]++;
    for (uint64_t below = steps[0]; 2 * below < count - 1;)
        below += steps[++noise];
    return (float)fmin(1, MOST_NOISE * 3.5 * blur / fmax((double)noise, 1));
}

/* A Gaussian of an eighth of the radius, which keeps a nucleus's grain from splitting it. */
static void smooth(const uint8_t *from, uint32_t width, uint32_t height, uint32_t radius, float gain,
                   uint8_t *to) {
    int reach = (int)lesser((radius + 2) / 3, MOST_REACH);
    float weights[2 * MOST_REACH + 1] = {0}, total = 0;
    for (int i = -reach; i <= reach; i++)
        total += weights[reach + i] = expf(-32.0F * (float)(i * i) / (float)(radius * radius));
    float *row = memory_new(width, sizeof *row);
    for (uint32_t y = 0; y < height; y++) {
        for (int i = -reach; i <= reach; i++) {
            const uint8_t *line = from + (uint64_t)nearest_in((i32)y + i, height) * width;
            for (uint32_t x = 0; x < width; x++)
                row[x] = (i == -reach ? 0 : row[x]) + weights[reach + i] * (float)line[x];
        }
        for (uint32_t x = 0; x < width; x++) {
            float sum = 0;
            for (int i = -reach; i <= reach; i++)
                sum += weights[reach + i] * row[nearest_in((i32)x + i, width)];
            *to++ = (uint8_t)lrintf(gain * sum / (total * total));
        }
    }
    free(row);
}

/* The Wallis filter would raise the faint texture of cytoplasm and glass into nuclei. */
static void flatten_background(uint8_t *image, uint64_t count, float gain) {
    uint8_t ground = (uint8_t)size_max((uint64_t)spread_of(image, count, 1).median, (uint64_t)(gain * GLASS));
    for (uint64_t i = 0; i < count; i++)
        image[i] = image[i] < ground ? ground : image[i];
}

bool stain_measure(const Array *picture, Stain stain, uint32_t radius, uint8_t *image, Error *error) {
    Array plane = {TYPE_BYTE, .shape = {2, {picture->shape.extent[0], picture->shape.extent[1]}}};
    if (!array_allocate(&plane, error))
        return false;
    uint8_t *amounts = plane.data;
    Pixels pixels = {picture->data, array_values(&plane), picture->shape.rank == 3 ? CHANNELS : 1};
    Spread all = spread_of(pixels.samples, pixels.count * pixels.channels, 1);
    bool is_light = stain == STAIN_LIGHT || (stain == STAIN_AUTO && has_dark_ground(all));
    bool is_deconvolved = pixels.channels == CHANNELS && !is_light;
    if (is_deconvolved) {
        deconvolve(pixels, all.most, stain == STAIN_DAB ? DAB : HAEMATOXYLIN,
                   stain == STAIN_DAB ? HAEMATOXYLIN : DAB, amounts);
    } else {
        const uint8_t *shades = pixels.samples + fluorescent_channel(pixels);
        for (uint64_t i = 0; i < pixels.count; i++)
            amounts[i] = is_light ? shades[i * pixels.channels] : 255 - shades[i];
    }
    /* The method's own 3 x 3 mean adds to the blur. */
    float gain = quieting_gain(amounts, pixels.count, hypot(radius / 8.0, 0.8));
    smooth(amounts, (uint32_t)plane.shape.extent[1], (uint32_t)plane.shape.extent[0], radius, gain, image);
    if (is_deconvolved)
        flatten_background(image, pixels.count, gain);
    array_free(&plane);
    return true;
}
