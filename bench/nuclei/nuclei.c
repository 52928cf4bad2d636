/* Nuclei: region growing in a tissue image. Its parameters, tiles and ladder. */
#include "bench/nuclei/nuclei.h"

#include "base/image.h"

/* Counted in bands of two rows of cells, so that every tile has the image's colours. A pixel's label can
 * depend on a nucleus in the next row of cells, that on one in the next, and that on the filters of two more.
 */
enum { MARGIN_BANDS = 2 };
/* Generated nuclei have sharp edges, in noise that must not count. Smoothing leaves neither. */
enum { LEAST_SHARP_SCORE = 8 * 256, LEAST_SMOOTHED_SCORE = 2 * 256 };

Frame nuclei_frame(const Problem *problem) {
    u32 width = (u32)problem->shape.extent[0], height = (u32)problem->shape.extent[1];
    u32 radius = (u32)problem->settings[NUCLEI_RADIUS].number, cell = 2 * radius + 2;
    return (Frame){width,
                   height,
                   radius,
                   cell,
                   (u32)size_divide_up(width, cell),
                   (u32)size_divide_up(height, cell),
                   problem->settings[NUCLEI_IS_SMOOTHED].number ? LEAST_SMOOTHED_SCORE : LEAST_SHARP_SCORE};
}

static uint64_t rows_dropped(const Problem *problem) {
    return problem->settings[NUCLEI_ROWS_ABOVE].number + problem->settings[NUCLEI_ROWS_BELOW].number;
}

Planes nuclei_planes(Job *job) {
    Frame frame = nuclei_frame(job->problem);
    uint64_t pixels = job->problem->elements;
    Planes planes = {frame};
    planes.sums = job_scratch(job, (uint64_t)frame.columns * frame.rows * sizeof(Sums));
    planes.corners = job_scratch(job, (uint64_t)(frame.columns + 1) * (frame.rows + 1) * sizeof(Corner));
    planes.stain = job_scratch(job, pixels);
    planes.seeds = job_scratch(job, pixels);
    if (rows_dropped(job->problem))
        planes.labels = job_scratch(job, pixels * sizeof(u16));
    return planes;
}

Span nuclei_start_labels(Job *job, const Planes *planes) {
    Span labels = planes->labels.buffer ? planes->labels : job->outputs[0];
    queue_fill(job->queue, labels, 0);
    return labels;
}

void nuclei_keep_labels(Job *job, const Planes *planes) {
    uint64_t above = job->problem->settings[NUCLEI_ROWS_ABOVE].number * planes->frame.width * sizeof(u16);
    if (planes->labels.buffer)
        queue_copy(job->queue, job->outputs[0], span_part(planes->labels, above, job->outputs[0].bytes));
}

static Sizes sizes(const Problem *problem, bool is_gpu) {
    (void)problem;
    return (Sizes){
        .size = is_gpu ? "4096" : "1024",
        .shmoo = is_gpu ? "128:8192" : "128:2048",
        .verify = is_gpu ? "1,3x200,200x3,33,35,67x69,257,131x701,1920x1080"
                         : "1,3x200,200x3,33,35,67x69,257,131x701",
        .verify_quick = is_gpu ? "1,33,131x301" : "1,41x37",
    };
}

static bool plan(Problem *problem, Error *error) {
    Shape *shape = &problem->shape;
    if (shape->rank > 2)
        return error_set(error, ERROR_USAGE, "nuclei's size is N or WxH, not %s", label_shape(*shape).text);
    if (shape->rank == 1)
        *shape = (Shape){2, {shape->extent[0], shape->extent[0]}};
    if (problem->source && problem->source->arrays[0].shape.rank == 2 &&
        problem->settings[NUCLEI_STAIN].number == STAIN_DAB)
        return error_set(error, ERROR_USAGE, "--stain=dab needs colour, and %s is grey; use --stain=dark",
                         file_name(problem->source->paths.items[0]));
    problem->settings[NUCLEI_IS_SMOOTHED].number |= problem->source != NULL;
    problem->work = (Work){.unit = "Gpixel/s"};
    if (shape_elements(*shape) == 0 || shape_elements(*shape) > IMAGE_MOST_PIXELS)
        return error_set(error, ERROR_LIMIT, "an image has from 1 to %d pixels", IMAGE_MOST_PIXELS);
    problem->elements = problem->inputs[0].bytes = shape_elements(*shape);
    problem->outputs[0].bytes = shape->extent[0] * (shape->extent[1] - rows_dropped(problem)) * sizeof(u16);
    problem->work = (Work){(double)problem->elements, "Gpixel/s",
                           .memory = {CEILING_COPY, (double)problem_bytes(problem)}};
    return true;
}

static bool fill(Problem *problem, Error *error) {
    uint8_t *image = problem_new_input(problem, 0, error);
    if (!image)
        return false;
    Frame frame = nuclei_frame(problem);
    if (!problem->source)
        tissue_draw(frame, problem->seed, image);
    else if (!stain_measure(&problem->source->arrays[0], (Stain)problem->settings[NUCLEI_STAIN].number,
                            frame.radius, image, error))
        return false;
    return nuclei_make_reference(problem, error);
}

static uint64_t band_rows(const Problem *problem) {
    return 2 * (uint64_t)nuclei_frame(problem).cell;
}

static bool divide(const Problem *whole, Division *division, Error *why) {
    *division =
        (Division){size_divide_up(whole->shape.extent[1], band_rows(whole)), .grain = 8, .most_chunks = 4};
    return !rows_dropped(whole) || error_set(why, ERROR_LIMIT, "one rank's tile does not divide again");
}

static void split(const Problem *whole, Chunk *chunk) {
    uint64_t width = whole->shape.extent[0], height = whole->shape.extent[1],
             margin = MARGIN_BANDS * band_rows(whole);
    uint64_t top = chunk->first * band_rows(whole),
             bottom = size_min(top + chunk->count * band_rows(whole), height);
    uint64_t above = size_min(top, margin), below = size_min(height - bottom, margin);
    chunk->problem.settings[NUCLEI_ROWS_ABOVE].number = above;
    chunk->problem.settings[NUCLEI_ROWS_BELOW].number = below;
    chunk->problem.shape.extent[1] = above + bottom - top + below;
    chunk->input_offsets[0] = (top - above) * width;
    chunk->output_offsets[0] = top * width * sizeof(u16);
}

static const Variant variants[] = {
    {"plain", "a pixel at a time; on OpenMP, the cells of one colour at once", ON_HOST, 0,
     nuclei_plain_prepare, nuclei_host_run},
    {"tuned", "filters a row at a time, and the contour scored in SIMD lanes", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, nuclei_simd_prepare, nuclei_host_run},
    {"threads", "a thread per nucleus, working in device memory", ON_KERNELS, VARIANT_BLOCK,
     nuclei_threads_prepare, nuclei_gpu_run},
    {"tuned", "a block per nucleus in shared memory, and a thread per contour point", ON_KERNELS,
     VARIANT_TUNED | VARIANT_BLOCK, nuclei_tuned_prepare, nuclei_gpu_run},
    {0},
};

static const Parameter parameters[] = {
    [NUCLEI_RADIUS] = {"max-radius",
                       "how far a region grows from its seed, in pixels: about twice a nucleus's radius",
                       .least = 4, .most = 36, .fallback = "16", .verify = "16,5,36", .verify_quick = "9"},
    [NUCLEI_STAIN] = {"stain",
                      "nuclei in --input are dark (in colour, haematoxylin), light, or brown with DAB; auto "
                      "tells light from dark",
                      (const char *const[]){"auto", "dark", "light", "dab", NULL}, .verify = "auto"},
    {0},
};

const Workload nuclei_workload = {
    .name = "nuclei",
    .summary = "cell nuclei in a tissue image, by region growing; a benchmark, and no diagnostic tool",
    .size_counts = "pixels along a side, or WxH",
    .types = (const Type[]){TYPE_BYTE, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .most_inputs = 1,
    .sizes = sizes,
    .load = nuclei_load,
    .plan = plan,
    .fill = fill,
    .check = nuclei_check,
    .save = nuclei_save,
    .splitting = &(const Splitting){divide, split},
};
