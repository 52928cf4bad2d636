/* What nucleus detection's files share. The input is a byte of stain for each pixel, high where nuclei are,
 * and the output a 16-bit label (label_for) for each. */
#pragma once

#include "backends/dialect_host.h"
#include "bench/simd.h"
#include "bench/workload.h"

#include "bench/nuclei/rules.cl.h"

/* A chunk is a band of the image with margins above and below, whose labels are not kept. A user's image is
 * smoothed, and its chunks know that by the last setting. */
enum { NUCLEI_RADIUS, NUCLEI_STAIN, NUCLEI_ROWS_ABOVE, NUCLEI_ROWS_BELOW, NUCLEI_IS_SMOOTHED };
typedef enum Stain { STAIN_AUTO, STAIN_DARK, STAIN_LIGHT, STAIN_DAB } Stain;

Frame nuclei_frame(const Problem *problem);

/* What a variant works in. `seeds` first holds the Wallis filter's output. */
typedef struct Planes {
    Frame frame;
    Span sums, corners, stain, seeds, labels; /* `labels` is empty if the output serves */
} Planes;

Planes nuclei_planes(Job *job);
/* Where to grow, cleared. */
Span nuclei_start_labels(Job *job, const Planes *planes);
void nuclei_keep_labels(Job *job, const Planes *planes);

/* stain.c: makes the input from a user's picture, which is bytes, grey or [height][width][3]. */
bool stain_measure(const Array *picture, Stain stain, uint32_t radius, uint8_t *image, Error *error);

/* tissue.c: generated images. */
void tissue_draw(Frame frame, uint64_t seed, uint8_t *image);
uint64_t tissue_sites(Frame frame);
uint64_t tissue_count(Frame frame, uint64_t seed);
/* The site of the drawn nucleus that holds this point, or UINT64_MAX. */
uint64_t tissue_find(Frame frame, uint64_t seed, double x, double y);

/* check.c */
typedef struct Nucleus {
    uint32_t seed; /* its pixel's index */
    uint32_t area;
    double x, y; /* the centre */
} Nucleus;

typedef struct Reference {
    uint16_t *labels;
    Nucleus *nuclei; /* in the reading order of their seeds */
    uint64_t count;
    Label answer;
} Reference;

bool nuclei_make_reference(Problem *problem, Error *error);
/* The index of the nucleus that holds a labelled pixel. */
uint64_t nuclei_owner(Frame frame, const Reference *reference, uint64_t pixel);
void nuclei_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

/* files.c */
bool nuclei_load(Source *source, Error *error);
bool nuclei_save(const Problem *problem, const void *const outputs[], const char *path, Error *error);

/* The CPU's steps, each over a range of rows or cells. */
typedef struct Scene {
    Frame frame;
    const uint8_t *image;
    Sums *sums;
    Corner *corners;
    uint8_t *stain, *seeds;
    uint16_t *labels;
} Scene;

typedef struct Steps {
    void (*wallis_row)(const Scene *scene, uint32_t y);
    void (*mean_row)(const Scene *scene, uint32_t y);
    void (*seed_row)(const Scene *scene, uint32_t y);
    void (*grow)(const Scene *scene, uint32_t colour, uint32_t index, uint32_t *window);
} Steps;

SIMD_DECLARE(const Steps, nuclei_steps);

void nuclei_plain_prepare(Job *job), nuclei_simd_prepare(Job *job), nuclei_host_run(Job *job);
void nuclei_threads_prepare(Job *job), nuclei_tuned_prepare(Job *job), nuclei_gpu_run(Job *job);
