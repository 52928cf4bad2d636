/* ICU names the encoding, and iconv converts from it. */
#include "base/encoding.h"

#include "base/memory.h"
#include "base/size.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ucsdet.h>

enum { DOS_END_OF_FILE = 0x1a };
/* ICU reads about 50 MB/s, so it gets this much on each side of the first byte that is not ASCII. */
enum { SAMPLE_REACH = 1 << 15 };
/* ICU's confidence in an encoding that merely cannot be ruled out. */
enum { NO_EVIDENCE = 10 };

static const struct {
    const char *signature, *meaning;
} other_formats[] = {
    {"PK\3\4", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
    {"\x1f\x8b", "compressed with gzip; unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    {"\3757zXZ", "compressed with xz; unpack it first"},
};

static bool starts_with(const void *text, uint64_t size, const char *prefix) {
    return size >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

/* Only ICU's Unicode matches count. It tells code pages apart by their words, which a table of numbers lacks:
 * for a lone ° in Windows-1252, its best match is UTF-16. Returns NULL if memory ran out. */
static const char *encoding_of(Bytes text) {
    uint64_t ascii = 0;
    while (ascii < text.size && text.data[ascii] < 0x80)
        ascii++;
    uint64_t start = (ascii - size_min(ascii, SAMPLE_REACH)) / 4 * 4;
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, (const char *)text.data + start,
                   (int32_t)size_min(text.size - start, 2 * SAMPLE_REACH), &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    const char *encoding = "Windows-1252";
    while (count--) {
        const char *name = ucsdet_getName(matches[count], &status);
        if (strncmp(name, "UTF-", 4) == 0 && ucsdet_getConfidence(matches[count], &status) > NO_EVIDENCE)
            encoding = name;
    }
    ucsdet_close(detector);
    return status == U_MEMORY_ALLOCATION_ERROR ? NULL : encoding;
}

/* Returns 0 or an errno. The room is for the worst case; pages that stay untouched cost nothing. */
static int convert(Bytes text, const char *encoding, Decoded *decoded) {
    size_t left = text.size, room = 3 * text.size;
    char *input = (char *)text.data, *output = decoded->storage = memory_bulk(room);
    if (!output)
        return ENOMEM;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return ENOTSUP;
    int problem = iconv(converter, &input, &left, &output, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    decoded->start = decoded->storage;
    decoded->end = output;
    return problem;
}

static bool is_binary(const char *text, uint64_t size) {
    uint64_t head = size_min(size, FILE_HEAD), controls = 0;
    for (uint64_t i = 0; i < head; i++)
        controls += (unsigned char)text[i] < ' ' && !isspace(text[i]);
    return controls > 2 + head / 16 || memchr(text, '\0', size);
}

/* The head of a file may end inside a character. */
static bool decode(const char *name, Bytes text, bool is_head, Decoded *decoded, Error *error) {
    *decoded = (Decoded){(const char *)text.data, (const char *)text.data + text.size, NULL};
    if (!text.size)
        return true;
    for (size_t i = 0; i < COUNT_OF(other_formats); i++)
        if (starts_with(text.data, text.size, other_formats[i].signature))
            return error_set(error, ERROR_USAGE, "%s is %s", name, other_formats[i].meaning);
    const char *encoding = encoding_of(text);
    if (!encoding)
        return error_set(error, ERROR_USAGE, "there is not enough memory to read %s", name);
    int problem = strcmp(encoding, "UTF-8") == 0 ? 0 : convert(text, encoding, decoded);
    if (problem == EILSEQ || is_binary(decoded->start, (uint64_t)(decoded->end - decoded->start)))
        return error_set(error, ERROR_USAGE,
                         "%s holds binary data, not text in Unicode or Windows-1252; check the name, or save "
                         "it as CSV in UTF-8",
                         name);
    if (problem && !(is_head && problem == EINVAL))
        return error_set(error, ERROR_USAGE, "%s cannot be read as %s (%s); save it as UTF-8", name, encoding,
                         problem == EINVAL ? "it ends inside a character" : strerror(problem));
    while (starts_with(decoded->start, (uint64_t)(decoded->end - decoded->start), "\xef\xbb\xbf"))
        decoded->start += 3;
    if (decoded->end > decoded->start && decoded->end[-1] == DOS_END_OF_FILE)
        decoded->end--;
    return true;
}

bool encoding_check(const char *name, Bytes head, Error *error) {
    Decoded decoded;
    bool is_text = decode(name, head, true, &decoded, error);
    free(decoded.storage);
    return is_text;
}

bool encoding_decode(const char *name, Bytes text, Decoded *decoded, Error *error) {
    return decode(name, text, false, decoded, error);
}
