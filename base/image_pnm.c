/* Netpbm's grey and colour maps: P2 and P3 in text, P5 and P6 in binary. */
#include "base/image_format.h"

#include <ctype.h>
#include <inttypes.h>

static const char CUT_SHORT[] = "the file is cut short";

/* The file's closing zero byte stops every scan. */
typedef struct Scanner {
    const unsigned char *at, *end;
    const char *fault; /* the first */
    bool is_plain;
    uint64_t most; /* the value of white */
} Scanner;

static void note_fault(Scanner *scanner, const char *fault) {
    scanner->fault = scanner->fault ? scanner->fault : fault;
}

static void skip_comment(Scanner *scanner) {
    if (*scanner->at == '#')
        while (scanner->at < scanner->end && *scanner->at != '\n' && *scanner->at != '\r')
            scanner->at++;
}

/* Saturates past SIZE_LIMIT. */
static uint64_t scan_number(Scanner *scanner) {
    for (skip_comment(scanner); isspace(*scanner->at); skip_comment(scanner))
        scanner->at++;
    if (scanner->at == scanner->end)
        note_fault(scanner, CUT_SHORT);
    uint64_t number = 0;
    for (; isdigit(*scanner->at); scanner->at++)
        number = size_min(number * 10 + (*scanner->at - '0'), SIZE_LIMIT + 1);
    if (scanner->at < scanner->end && !isspace(*scanner->at) && *scanner->at != '#')
        note_fault(scanner, "it has something else where a whole number belongs");
    return number;
}

static double scan_sample(Scanner *scanner) {
    bool is_wide = scanner->most > UINT8_MAX;
    uint64_t sample = scanner->is_plain ? scan_number(scanner) : image_sample(scanner->at, 0, is_wide);
    scanner->at += scanner->is_plain ? 0 : 1 + is_wide;
    if (sample > scanner->most)
        note_fault(scanner, "a sample is over the header's maximum");
    return (double)sample;
}

static void scan_pixels(Scanner *scanner, uint64_t channels, Array *array) {
    uint64_t count = array->shape.extent[0] * array->shape.extent[1];
    /* One blank ends the header; the next byte is a sample even if it looks like another. */
    skip_comment(scanner);
    scanner->at += scanner->at < scanner->end;
    uint64_t sample_bytes = !scanner->is_plain && scanner->most > UINT8_MAX ? 2 : 1;
    if ((uint64_t)(scanner->end - scanner->at) < count * channels * sample_bytes)
        note_fault(scanner, CUT_SHORT);
    for (uint64_t i = 0; i < count && !scanner->fault; i++) {
        double samples[3] = {0};
        for (uint64_t channel = 0; channel < channels; channel++)
            samples[channel] = scan_sample(scanner);
        if (channels == 1)
            ((float *)array->data)[i] = (float)samples[0];
        else
            image_put(array, i, samples[0], samples[1], samples[2]);
    }
}

bool image_decode_pnm(const char *name, Bytes file, bool keeps_colour, Array *array, Error *error) {
    bool is_grey = file.data[1] == '2' || file.data[1] == '5';
    Scanner scanner = {file.data + 2, file.data + file.size, .is_plain = file.data[1] < '5'};
    uint64_t width = scan_number(&scanner);
    uint64_t height = scan_number(&scanner);
    scanner.most = scan_number(&scanner);
    if (scanner.most < 1 || scanner.most > UINT16_MAX)
        note_fault(&scanner, "the header's maximum is not between 1 and 65535");
    if (!scanner.fault) {
        if (!image_allocate(name, width, height, keeps_colour && !is_grey, array, error))
            return false;
        scan_pixels(&scanner, is_grey ? 1 : 3, array);
    }
    return !scanner.fault || image_refuse_damaged(name, is_grey ? "PGM" : "PPM", scanner.fault, error);
}

/* A failed write stays on the stream, where file_write_atomic finds it. */
static bool write_map(FILE *file, const Picture *picture, uint64_t channels) {
    fprintf(file, "P%d\n%" PRIu64 " %" PRIu64 "\n255\n", channels == 1 ? 5 : 6, picture->width,
            picture->height);
    for (uint64_t i = 0; i < picture->width * picture->height; i++)
        for (uint64_t channel = 0; channel < channels; channel++)
            putc_unlocked(picture->pixels[picture->channels == 1 ? i : 3 * i + (channels == 1 ? 1 : channel)],
                          file);
    return true;
}

bool image_write_pgm(FILE *file, const void *context, Error *error) {
    (void)error;
    return write_map(file, context, 1);
}

bool image_write_ppm(FILE *file, const void *context, Error *error) {
    (void)error;
    return write_map(file, context, 3);
}
