#include "base/array.h"

#include "base/columns.h"
#include "base/image.h"
#include "base/memory.h"
#include "base/npy.h"
#include "base/sheet.h"
#include "base/small_float.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "values of every type pass through long double unchanged");

uint64_t array_values(const Array *array) {
    return shape_elements(array->shape) * (array->is_complex ? 2 : 1);
}

bool array_allocate(Array *array, Error *error) {
    uint64_t bytes = array_values(array) * type_size(array->type);
    array->data = array->storage = memory_bulk(bytes);
    return array->data || error_set(error, ERROR_LIMIT, "%s of %s values do not fit in memory; use fewer",
                                    label_bytes((double)bytes).text, type_name(array->type));
}

void array_free(Array *array) {
    free(array->storage);
    bytes_free(&array->file);
    words_free(&array->headings);
    *array = (Array){0};
}

static bool accept_head(const char *name, Bytes head, Error *error) {
    Error not_text = {0};
    if (npy_recognise(head) || encoding_check(name, head, &not_text))
        return true;
    if (memcmp(head.data, "PK", 2) == 0 && memmem(head.data, head.size, ".npy", 4))
        return error_set(error, ERROR_USAGE,
                         "%s is an .npz archive; unzip it, and give one of its .npy files", name);
    return error_set(error, ERROR_USAGE, "%s (numeric input is a .npy file or text)", not_text.text);
}

static bool accept_head_or_image(const char *name, Bytes head, Error *error) {
    Error refusal = {0};
    return image_recognise(head) || accept_head(name, head, &refusal) ||
           error_set(error, ERROR_USAGE, "%s; an image must be PGM, PPM, PNG or JPEG", refusal.text);
}

static bool read_contents(const char *name, const char *column, Bytes *file, Array *array, Error *error) {
    if (!npy_recognise(*file))
        return columns_read(name, *file, column, array, error);
    if (column)
        return error_set(error, ERROR_USAGE,
                         "%s is a .npy file, and --column is for text; save a[:, k] instead", name);
    return npy_read(name, file, array, error);
}

typedef enum Images { IMAGES_REFUSED, IMAGES_AS_GREY, IMAGES_IN_COLOUR } Images;

static bool read_file(const char *path, const char *column, Images images, Array *array, Error *error) {
    bool takes_images = images != IMAGES_REFUSED;
    *array = (Array){0};
    Bytes file;
    if (!file_read_filtered(path, SIZE_LIMIT, takes_images ? accept_head_or_image : accept_head, &file,
                            error))
        return false;
    Error cause = {0};
    bool is_image = takes_images && image_recognise(file);
    bool ok =
        !is_image ? read_contents(file_name(path), column, &file, array, &cause)
        : column ? error_set(&cause, ERROR_USAGE, "%s is an image, and --column is for text", file_name(path))
                 : image_decode(file_name(path), file, images == IMAGES_IN_COLOUR, array, &cause);
    bytes_free(&file);
    if (ok)
        return true;
    array_free(array);
    if (cause.kind == ERROR_LIMIT)
        return error_set(error, ERROR_USAGE, "%s: %s", file_name(path), cause.text);
    return error_set(error, ERROR_USAGE, "%s", cause.text);
}

bool array_read(const char *path, const char *column, Array *array, Error *error) {
    return read_file(path, column, IMAGES_REFUSED, array, error);
}

bool array_read_or_image(const char *path, const char *column, Array *array, Error *error) {
    return read_file(path, column, IMAGES_AS_GREY, array, error);
}

bool array_read_or_colour_image(const char *path, const char *column, Array *array, Error *error) {
    return read_file(path, column, IMAGES_IN_COLOUR, array, error);
}

typedef union FloatBits {
    float value;
    uint32_t bits;
} FloatBits;

static long double load(const Array *array, uint64_t index) {
    switch (array->type) {
    case TYPE_I32:
        return ((const int32_t *)array->data)[index];
    case TYPE_I64:
        return ((const int64_t *)array->data)[index];
    case TYPE_U32:
        return ((const uint32_t *)array->data)[index];
    case TYPE_U64:
        return ((const uint64_t *)array->data)[index];
    case TYPE_F64:
        return ((const double *)array->data)[index];
    case TYPE_BF16:
        return (FloatBits){.bits = (uint32_t)((const uint16_t *)array->data)[index] << 16}.value;
    case TYPE_F16:
        return small_float_decode(SMALL_F16, ((const uint16_t *)array->data)[index]);
    case TYPE_E4M3:
        return small_float_decode(SMALL_E4M3, ((const uint8_t *)array->data)[index]);
    case TYPE_I8:
        return ((const int8_t *)array->data)[index];
    case TYPE_BYTE:
        return ((const uint8_t *)array->data)[index];
    default:
        return ((const float *)array->data)[index];
    }
}

/* Rounds to nearest, ties to even. The step through float can make a false tie, which `value` breaks. */
static uint16_t bf16_from(long double value) {
    FloatBits single = {(float)value};
    if (isnan(single.value))
        return 0x7fc0;
    uint32_t tie_goes_up = single.value == value ? single.bits >> 16 & 1 : fabsl(value) > fabsf(single.value);
    return (uint16_t)((single.bits + 0x7fff + tie_goes_up) >> 16);
}

static void store(Array *array, uint64_t index, long double value) {
    switch (array->type) {
    case TYPE_I32:
        ((int32_t *)array->data)[index] = (int32_t)value;
        break;
    case TYPE_I64:
        ((int64_t *)array->data)[index] = (int64_t)value;
        break;
    case TYPE_U32:
        ((uint32_t *)array->data)[index] = (uint32_t)value;
        break;
    case TYPE_U64:
        ((uint64_t *)array->data)[index] = (uint64_t)value;
        break;
    case TYPE_F64:
        ((double *)array->data)[index] = (double)value;
        break;
    case TYPE_BF16:
        ((uint16_t *)array->data)[index] = bf16_from(value);
        break;
    case TYPE_F16:
        ((uint16_t *)array->data)[index] = (uint16_t)small_float_encode(SMALL_F16, (double)value);
        break;
    case TYPE_E4M3:
        ((uint8_t *)array->data)[index] = (uint8_t)small_float_encode(SMALL_E4M3, (double)value);
        break;
    case TYPE_I8:
        ((int8_t *)array->data)[index] = (int8_t)value;
        break;
    case TYPE_BYTE:
        ((uint8_t *)array->data)[index] = (uint8_t)value;
        break;
    default:
        ((float *)array->data)[index] = (float)value;
    }
}

static bool value_fits(long double value, Type type) {
    switch (type) {
    case TYPE_I32:
        return value >= INT32_MIN && value <= INT32_MAX && (int32_t)value == value;
    case TYPE_I64:
        return value >= INT64_MIN && value <= INT64_MAX && (int64_t)value == value;
    case TYPE_U32:
        return value >= 0 && value <= UINT32_MAX && (uint32_t)value == value;
    case TYPE_U64:
        return value >= 0 && value <= UINT64_MAX && (uint64_t)value == value;
    case TYPE_BYTE:
        return value >= 0 && value <= UINT8_MAX && (uint8_t)value == value;
    case TYPE_I8:
        return value >= INT8_MIN && value <= INT8_MAX && (int8_t)value == value;
    case TYPE_F16:
        return !isfinite(value) || small_float_encode(SMALL_F16, fabs((double)value)) <= SMALL_F16.largest;
    case TYPE_E4M3:
        return isnan(value) || small_float_encode(SMALL_E4M3, fabs((double)value)) <= SMALL_E4M3.largest;
    case TYPE_F64:
        return true;
    case TYPE_BF16:
        return !isfinite(value) || (bf16_from(value) & 0x7fff) < 0x7f80;
    default:
        return !isfinite(value) || isfinite((float)value);
    }
}

/* UINT64_MAX if all fit. */
static uint64_t first_misfit(const Array *array, Type type) {
    if (type == array->type || type == TYPE_F64)
        return UINT64_MAX;
    uint64_t count = array_values(array), first = UINT64_MAX;
#pragma omp parallel for reduction(min : first) if (count > 1 << 20)
    for (uint64_t i = 0; i < count; i++)
        if (i < first && !value_fits(load(array, i), type))
            first = i;
    return first;
}

/* Text that reads back to the same value, and as a float if it is one. */
static Label label_value(const Array *array, uint64_t index) {
    long double value = load(array, index);
    if (!type_is_float(array->type))
        return value < 0 ? label_printf("%" PRId64, (int64_t)value)
                         : label_printf("%" PRIu64, (uint64_t)value);
    bool is_double = array->type == TYPE_F64;
    Label label = label_printf("%.*g", is_double ? DBL_DIG : FLT_DIG, (double)value);
    double back = strtod(label.text, NULL);
    if ((is_double ? back : (float)back) != value)
        label = label_printf("%.*g", is_double ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG, (double)value);
    return strpbrk(label.text, ".en") ? label : label_printf("%s.0", label.text);
}

bool array_fits(const Array *array, Type type) {
    return first_misfit(array, type) == UINT64_MAX;
}

bool array_convert(const Array *array, Type type, Array *copy, Error *error) {
    *copy =
        (Array){.type = type, .is_complex = array->is_complex, .typed = array->typed, .shape = array->shape};
    uint64_t count = array_values(array), misfit = first_misfit(array, type);
    if (misfit != UINT64_MAX)
        return error_set(error, ERROR_USAGE,
                         "the input's value %s, at index %" PRIu64 ", does not fit %s; try --type=%s",
                         label_value(array, misfit).text, misfit / (array->is_complex ? 2 : 1),
                         type_name(type), type_name(array->type));
    if (!array_allocate(copy, error))
        return false;
    if (count && type == array->type) {
        memcpy(copy->data, array->data, count * type_size(type));
        return true;
    }
#pragma omp parallel for if (count > 1 << 20)
    for (uint64_t i = 0; i < count; i++)
        store(copy, i, load(array, i));
    return true;
}

typedef struct TextOutput {
    const Array *array;
    const char *separator;
    const Words *headings;
} TextOutput;

/* Whether the first row would read as one number, as 1,5 and 1 234 do. */
static bool needs_extra_blank(const Array *array, uint64_t width, const char *separator) {
    Text row = {0};
    for (uint64_t i = 0; i < size_min(size_min(width, array_values(array)), 8); i++)
        text_append_item(&row, separator, label_value(array, i).text);
    bool is_one_number = sheet_is_number(text_string(&row));
    text_free(&row);
    return is_one_number;
}

/* Here and in write_npy, a failed write stays on the stream, where file_write_atomic finds it. */
static bool write_text(FILE *file, const void *context, Error *error) {
    (void)error;
    const TextOutput *output = context;
    const Array *array = output->array;
    uint64_t count = array_values(array);
    uint64_t width = array->shape.rank > 1 ? array->shape.extent[array->shape.rank - 1] : 1;
    width *= array->is_complex ? 2 : 1;
    Label separator = label_printf("%s%s", output->separator,
                                   needs_extra_blank(array, width, output->separator) ? " " : "");
    for (size_t i = 0; i < output->headings->count; i++)
        fprintf(file, "%s%s", output->headings->items[i],
                i + 1 == output->headings->count ? "\n" : output->separator);
    for (uint64_t i = 0; i < count && !ferror(file); i++) {
        fputs(label_value(array, i).text, file);
        fputs((i + 1) % width == 0 ? "\n" : separator.text, file);
    }
    return true;
}

static bool write_npy(FILE *file, const void *context, Error *error) {
    (void)error;
    const Array *array = context;
    uint64_t count = array_values(array);
    /* NumPy has no bfloat16. */
    Array stated = *array;
    if (array->type == TYPE_BF16)
        stated.type = TYPE_F32;
    npy_write_header(file, &stated);
    if (array->type == TYPE_BF16)
        for (uint64_t i = 0; i < count && !ferror(file); i++)
            fwrite(&(float){(float)load(array, i)}, sizeof(float), 1, file);
    else if (count)
        fwrite(array->data, type_size(array->type), count, file);
    return true;
}

bool array_write(const char *path, const Array *array, Error *error) {
    return array_write_table(path, array, &(Words){0}, error);
}

bool array_write_table(const char *path, const Array *array, const Words *headings, Error *error) {
    static const struct {
        const char *extension, *separator;
    } text_formats[] = {{".txt", " "}, {".csv", ","}, {".tsv", "\t"}};
    for (size_t i = 0; i < COUNT_OF(text_formats); i++)
        if (file_has_extension(path, text_formats[i].extension))
            return file_write_atomic(path, write_text,
                                     &(TextOutput){array, text_formats[i].separator, headings}, error);
    return file_write_atomic(path, write_npy, array, error);
}
