/* Nucleus detection's files: an image in; outlines, labels or a table out. */
#include "bench/nuclei/nuclei.h"

#include "base/image.h"

#include <math.h>

/* Values that fit in a byte stay as they are. Any others are stretched to fill one. */
static bool narrow(const char *name, const Array *wide, Array *bytes, Error *error) {
    const float *values = wide->data;
    uint64_t count = array_values(wide);
    float least = 0, most = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return error_set(error, ERROR_USAGE, "%s holds %g, which is no brightness", name, values[i]);
        least = fminf(least, values[i]);
        most = fmaxf(most, values[i]);
    }
    double scale =
        (least == 0 && most > 1 && most < 255.5) || least == most ? 1 : 255 / ((double)most - least);
    *bytes = (Array){TYPE_BYTE, .shape = wide->shape};
    if (!array_allocate(bytes, error))
        return false;
    for (uint64_t i = 0; i < count; i++)
        ((uint8_t *)bytes->data)[i] = (uint8_t)lround(((double)values[i] - least) * scale);
    return true;
}

/* Many programs save grey as three equal channels. */
static void merge_equal_channels(Array *picture) {
    uint8_t *samples = picture->data;
    uint64_t pixels = picture->shape.extent[0] * picture->shape.extent[1];
    for (uint64_t i = 0; i < pixels; i++)
        if (samples[3 * i] != samples[3 * i + 1] || samples[3 * i] != samples[3 * i + 2])
            return;
    for (uint64_t i = 0; i < pixels; i++)
        samples[i] = samples[3 * i];
    picture->shape = (Shape){2, {picture->shape.extent[0], picture->shape.extent[1]}};
}

static bool is_image(const Array *array) {
    return !array->is_complex &&
           (array->shape.rank == 2 || (array->shape.rank == 3 && array->shape.extent[2] == 3));
}

bool nuclei_load(Source *source, Error *error) {
    const char *path = source->paths.items[0];
    Array read = {0}, converted = {0};
    if (array_read_or_colour_image(path, source->column, &read, error) && !is_image(&read))
        error_set(error, ERROR_USAGE,
                  "%s is no image; give a PNG, JPEG, PGM or PPM file, a real matrix, or a height x width x 3 "
                  "array of red, green and blue",
                  file_name(path));
    if (error_ok(error) && (read.type == TYPE_F32 || array_convert(&read, TYPE_F32, &converted, error)))
        narrow(file_name(path), converted.data ? &converted : &read, &source->arrays[0], error);
    if (error_ok(error) && read.shape.rank == 3)
        merge_equal_channels(&source->arrays[0]);
    source->type = TYPE_BYTE;
    source->shape = (Shape){2, {read.shape.extent[1], read.shape.extent[0]}};
    array_free(&read);
    array_free(&converted);
    return error_ok(error);
}

static bool is_outline(Frame frame, const Reference *reference, u32 x, u32 y) {
    u32 pixel = y * frame.width + x;
    if (!reference->labels[pixel] || x == 0 || y == 0 || x + 1 == frame.width || y + 1 == frame.height)
        return reference->labels[pixel];
    /* Within a nucleus, labels count up along each row and by the window's side down each column. */
    const uint16_t *at = &reference->labels[pixel];
    int side = (int)window_side(frame), own = *at;
    return at[-1] != own - 1 || at[1] != own + 1 || *(at - frame.width) != own - side ||
           at[frame.width] != own + side;
}

/* The picture is dimmed a little, so that full brightness is the outlines' alone: white, or green on colour.
 */
static void draw_outlines(const Problem *problem, Frame frame, Array *picture) {
    const uint8_t *given = problem->source ? problem->source->arrays[0].data : problem->inputs[0].data;
    uint8_t *drawn = picture->data;
    uint64_t channels = picture->shape.rank == 3 ? 3 : 1;
    for (u32 i = 0; i < problem->elements; i++) {
        bool is_marked = is_outline(frame, problem->reference, i % frame.width, i / frame.width);
        for (uint64_t channel = 0; channel < channels; channel++, given++) {
            int mark = channel == channels / 2 ? 255 : 0, shade = problem->source ? *given : 255 - *given;
            *drawn++ = (uint8_t)(is_marked ? mark : shade * 4 / 5);
        }
    }
}

static void number_pixels(const Problem *problem, Frame frame, int32_t *numbers) {
    const Reference *reference = problem->reference;
    for (u32 i = 0; i < problem->elements; i++)
        numbers[i] = reference->labels[i] ? (int32_t)nuclei_owner(frame, reference, i) + 1 : 0;
}

static void list_centres(const Reference *reference, double *cell) {
    for (const Nucleus *nucleus = reference->nuclei; nucleus < reference->nuclei + reference->count;
         nucleus++) {
        *cell++ = round(100 * nucleus->x) / 100;
        *cell++ = round(100 * nucleus->y) / 100;
        *cell++ = nucleus->area;
    }
}

/* The outputs have passed the check, so they equal the reference. */
bool nuclei_save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    (void)outputs;
    Frame frame = nuclei_frame(problem);
    const Reference *reference = problem->reference;
    bool is_picture = image_has_extension(path), is_labels = file_has_extension(path, ".npy");
    if (!is_picture && !is_labels && !file_has_extension(path, ".csv") && !file_has_extension(path, ".tsv") &&
        !file_has_extension(path, ".txt"))
        return error_set(
            error, ERROR_USAGE,
            "--output=%s: end it in .png for outlines, .csv for centres and areas, or .npy for labels", path);
    Array array = {is_picture ? TYPE_BYTE : TYPE_I32, .shape = {2, {frame.height, frame.width}}};
    if (is_picture && problem->source)
        array.shape = problem->source->arrays[0].shape;
    if (!is_picture && !is_labels)
        array = (Array){TYPE_F64, .shape = {2, {reference->count, 3}}};
    if (!array_allocate(&array, error))
        return false;
    if (is_picture) {
        draw_outlines(problem, frame, &array);
        image_write_bytes(path, &array, error);
    } else if (is_labels) {
        number_pixels(problem, frame, array.data);
        array_write(path, &array, error);
    } else {
        list_centres(reference, array.data);
        array_write_table(path, &array, &(Words){(char *[]){"x", "y", "area"}, 3}, error);
    }
    array_free(&array);
    return error_ok(error);
}
