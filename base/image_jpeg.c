/* JPEG, through libjpeg. Its errors jump back to the function that called setjmp, so what must be freed
 * belongs to that function's caller. */
#include "base/image_format.h"

#include <jpeglib.h>
#include <setjmp.h>

/* After jpeglib.h, whose settings number its messages. */
#include <jerror.h>

enum { QUALITY = 95 };

typedef struct Trap {
    struct jpeg_error_mgr manager; /* first, so that libjpeg's pointer to it is one to the whole */
    jmp_buf exit;
    char fault[JMSG_LENGTH_MAX];
} Trap;

static void on_error(j_common_ptr codec) {
    Trap *trap = (Trap *)codec->err;
    if (codec->err->msg_code == JWRN_JPEG_EOF)
        snprintf(trap->fault, sizeof trap->fault, "the file is cut short");
    else
        codec->err->format_message(codec, trap->fault);
    longjmp(trap->exit, 1);
}

/* libjpeg only warns of missing or corrupt data, and invents the pixels. Cameras' harmless quirks pass. */
static void on_message(j_common_ptr codec, int level) {
    int code = codec->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL)
        on_error(codec);
}

static struct jpeg_error_mgr *set_trap(Trap *trap) {
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = on_error;
    trap->manager.emit_message = on_message;
    return &trap->manager;
}

static void put_pixel(Array *array, uint64_t index, const JSAMPLE *pixel, int channels) {
    /* CMYK is stored inverted: each sample is the light that its ink lets through. */
    double light = channels == 4 ? pixel[3] / 255.0 : 1;
    if (channels == 1)
        ((float *)array->data)[index] = pixel[0];
    else
        image_put(array, index, pixel[0] * light, pixel[1] * light, pixel[2] * light);
}

static bool read_pixels(j_decompress_ptr codec, const char *name, Bytes file, bool keeps_colour, Array *array,
                        Error *error) {
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, file.data, file.size);
    jpeg_read_header(codec, TRUE);
    if (!image_allocate(name, codec->image_width, codec->image_height,
                        keeps_colour && codec->num_components > 1, array, error))
        return false;
    /* Such a file holds the luma already. */
    if (codec->jpeg_color_space == JCS_YCbCr && !keeps_colour)
        codec->out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(codec);
    int channels = codec->output_components;
    if (channels == 2 || channels > 4)
        return image_refuse_damaged(name, "JPEG", "it is not grey, RGB or CMYK", error);
    JSAMPARRAY row =
        codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE, codec->output_width * channels, 1);
    for (uint64_t index = 0; codec->output_scanline < codec->output_height;) {
        jpeg_read_scanlines(codec, row, 1);
        for (uint64_t x = 0; x < codec->output_width; x++)
            put_pixel(array, index++, row[0] + x * channels, channels);
    }
    jpeg_finish_decompress(codec);
    return true;
}

static bool try_reading(j_decompress_ptr codec, const char *name, Bytes file, bool keeps_colour, Array *array,
                        Error *error) {
    Trap *trap = (Trap *)codec->err;
    if (setjmp(trap->exit))
        return image_refuse_damaged(name, "JPEG", trap->fault, error);
    return read_pixels(codec, name, file, keeps_colour, array, error);
}

bool image_decode_jpeg(const char *name, Bytes file, bool keeps_colour, Array *array, Error *error) {
    Trap trap;
    struct jpeg_decompress_struct codec = {.err = set_trap(&trap)};
    bool ok = try_reading(&codec, name, file, keeps_colour, array, error);
    jpeg_destroy_decompress(&codec);
    return ok;
}

static bool try_writing(j_compress_ptr codec, FILE *file, const Picture *picture) {
    if (setjmp(((Trap *)codec->err)->exit))
        return false;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, file);
    codec->image_width = (JDIMENSION)picture->width;
    codec->image_height = (JDIMENSION)picture->height;
    codec->input_components = (int)picture->channels;
    codec->in_color_space = picture->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    jpeg_start_compress(codec, TRUE);
    uint64_t row_bytes = picture->width * picture->channels;
    while (codec->next_scanline < codec->image_height)
        jpeg_write_scanlines(codec, &(JSAMPROW){picture->pixels + codec->next_scanline * row_bytes}, 1);
    jpeg_finish_compress(codec);
    return true;
}

bool image_write_jpeg(FILE *file, const void *context, Error *error) {
    const Picture *picture = context;
    Trap trap;
    struct jpeg_compress_struct codec = {.err = set_trap(&trap)};
    bool ok = try_writing(&codec, file, picture);
    jpeg_destroy_compress(&codec);
    /* The caller has the better message for a failed stream. */
    return ok || ferror(file) ||
           error_set(error, ERROR_SYSTEM, "cannot write %s: %s", picture->path, trap.fault);
}
