/* PNG, through libpng. Its errors jump back to the function that called setjmp, so what must be freed belongs
 * to that function's caller. */
#include "base/image_format.h"

#include "base/memory.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct Codec {
    png_structp png;
    png_infop info;
    Bytes unread;
    bool keeps_colour;
    unsigned char *rows;
    char fault[256];
} Codec;

static void on_error(png_structp png, const char *message) {
    Codec *codec = png_get_error_ptr(png);
    snprintf(codec->fault, sizeof codec->fault, "%s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

static void supply(png_structp png, unsigned char *to, size_t size) {
    Bytes *unread = png_get_io_ptr(png);
    if (size > unread->size)
        png_error(png, "the file is cut short");
    memcpy(to, unread->data, size);
    *unread = (Bytes){unread->data + size, unread->size - size};
}

static void convert_row(const Codec *codec, const unsigned char *row, Array *array, uint64_t y) {
    uint64_t channels = png_get_channels(codec->png, codec->info), width = array->shape.extent[1];
    bool is_wide = png_get_bit_depth(codec->png, codec->info) == 16;
    bool is_blended = channels == 4 && array->shape.rank == 3;
    double white = is_wide ? UINT16_MAX : UINT8_MAX;
    for (uint64_t pixel = y * width, i = 0; i < width * channels; pixel++, i += channels) {
        if (channels < 3) {
            ((float *)array->data)[pixel] = (float)image_sample(row, i, is_wide);
            continue;
        }
        double alpha = is_blended ? image_sample(row, i + 3, is_wide) / white : 1,
               behind = white * (1 - alpha);
        image_put(array, pixel, behind + alpha * image_sample(row, i, is_wide),
                  behind + alpha * image_sample(row, i + 1, is_wide),
                  behind + alpha * image_sample(row, i + 2, is_wide));
    }
}

static bool read_pixels(Codec *codec, const char *name, Array *array, Error *error) {
    png_structp png = codec->png;
    png_set_read_fn(png, &codec->unread, supply);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    /* Text and profiles are of no use here, and may unpack to any size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, codec->info);
    uint64_t width = png_get_image_width(png, codec->info), height = png_get_image_height(png, codec->info);
    bool is_colour = codec->keeps_colour && png_get_color_type(png, codec->info) & PNG_COLOR_MASK_COLOR;
    if (!image_allocate(name, width, height, is_colour, array, error))
        return false;
    png_set_expand(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, codec->info);
    /* An interlaced image returns to each row, so all are kept. */
    uint64_t row_bytes = png_get_rowbytes(png, codec->info), stride = passes > 1 ? row_bytes : 0;
    codec->rows = memory_bulk(stride * (height - 1) + row_bytes);
    if (!codec->rows)
        png_error(png, "too little memory");
    for (int pass = 1; pass <= passes; pass++) {
        for (uint64_t y = 0; y < height; y++) {
            png_read_row(png, codec->rows + y * stride, NULL);
            if (pass == passes)
                convert_row(codec, codec->rows + y * stride, array, y);
        }
    }
    png_read_end(png, NULL);
    return true;
}

static bool try_reading(Codec *codec, const char *name, Array *array, Error *error) {
    if (!codec->info)
        return image_refuse_damaged(name, "PNG", "libpng would not start", error);
    if (setjmp(png_jmpbuf(codec->png)))
        return image_refuse_damaged(name, "PNG", codec->fault, error);
    return read_pixels(codec, name, array, error);
}

bool image_decode_png(const char *name, Bytes file, bool keeps_colour, Array *array, Error *error) {
    Codec codec = {.unread = file, .keeps_colour = keeps_colour};
    codec.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
    codec.info = png_create_info_struct(codec.png);
    bool ok = try_reading(&codec, name, array, error);
    png_destroy_read_struct(&codec.png, &codec.info, NULL);
    free(codec.rows);
    return ok;
}

static bool try_writing(Codec *codec, FILE *file, const Picture *picture) {
    if (setjmp(png_jmpbuf(codec->png)))
        return false;
    png_init_io(codec->png, file);
    png_set_user_limits(codec->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(codec->png, codec->info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8,
                 picture->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec->png, codec->info);
    for (uint64_t y = 0; y < picture->height; y++)
        png_write_row(codec->png, picture->pixels + y * picture->width * picture->channels);
    png_write_end(codec->png, NULL);
    return true;
}

bool image_write_png(FILE *file, const void *context, Error *error) {
    const Picture *picture = context;
    Codec codec = {.fault = "libpng would not start"};
    codec.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &codec, on_error, on_warning);
    codec.info = png_create_info_struct(codec.png);
    bool ok = codec.info && try_writing(&codec, file, picture);
    png_destroy_write_struct(&codec.png, &codec.info);
    /* The caller has the better message for a failed stream. */
    return ok || ferror(file) ||
           error_set(error, ERROR_SYSTEM, "cannot write %s: %s", picture->path, codec.fault);
}
