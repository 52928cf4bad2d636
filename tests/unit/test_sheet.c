#include "base/random.h"
#include "base/sheet.h"
#include "base/text.h"
#include "tests/unit/scratch.h"

#include <math.h>

#define SAMPLE(text, expected)                                                                               \
    { text, sizeof(text) - 1, expected }

typedef struct Sample {
    const char *text;
    size_t size;
    const char *expected;
} Sample;

/* Each row becomes "LINE:CELL|CELL", then / if it is terminated. */
static bool describe_row(const SheetRow *row, void *description, Error *error) {
    (void)error;
    text_append(description, "%d", (int)row->line);
    for (size_t i = 0; i < row->count; i++)
        text_append(description, "%c%s", i ? '|' : ':', row->cells[i]);
    text_append(description, "%s", row->terminated ? "/" : "");
    return true;
}

static Text describe(const void *text, size_t size, Error *error) {
    Text description = {0};
    Sheet sheet;
    bool ok = sheet_open("f", (Bytes){(unsigned char *)text, size}, &sheet, error) &&
              sheet_visit(&sheet, describe_row, &description, error);
    sheet_close(&sheet);
    assert_int_equal(ok, error_ok(error));
    return description;
}

static void splits_rows_as_they_were_saved(void **state) {
    (void)state;
    static const Sample samples[] = {
        SAMPLE("", ""),
        SAMPLE("a,b\n1,2", "1:a|b/2:1|2"),
        SAMPLE("\xef\xbb\xbfx,y\r\n\r\n,\r\n 1 , 2 \r\n", "1:x|y/4:1|2/"),
        SAMPLE("a\tb\r1\t\r", "1:a|b/2:1|/"),
        SAMPLE("a;b\n1,5;2,5\n", "1:a|b/2:1,5|2,5/"),
        SAMPLE("a,b,c\n1,x;y,3\n", "1:a|b|c/2:1|x;y|3/"),
        SAMPLE("One, two; three\n  1   2\n3 4 \n", "1:One,|two;|three/2:1|2/3:3|4/"),
        SAMPLE("1,5 2,5\n", "1:1,5|2,5/"),
        SAMPLE("sep=;\n1,5\n", "2:1,5/"),
        SAMPLE("\"a\n\"\"b\"\"\",c\n5\" disk,2\n", "1:a\n\"b\"|c/3:5\" disk|2/"),
        SAMPLE("# a,\"b\n1,2\n", "1:# a|\"b/2:1|2/"),
        SAMPLE("\xff\xfe\xb5\0,\0y\0\n\0", "1:\u00b5|y/"),
        SAMPLE("\0x\0,\0y\0\n", "1:x|y/"),
        SAMPLE("\x80,y\n", "1:\u20ac|y/"),
        SAMPLE("t (\u00b5s)\t1\n", "1:t (\u00b5s)|1/"),
        SAMPLE("T (\260C)\t1\n", "1:T (\u00b0C)|1/"),
        SAMPLE("The heat of the oven in the test (\u00b0C),x\n",
               "1:The heat of the oven in the test (\u00b0C)|x/"),
        SAMPLE("7\0.\0005\0\n\0", "1:7.5/"),
        SAMPLE("\xff\xfe\0\0y\0\0\0", "1:y"),
        SAMPLE("#1,\"2,5\"\n", "1:#1|2,5/"),
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Error error = {0};
        Text description = describe(samples[i].text, samples[i].size, &error);
        assert_string_equal(error.text, "");
        assert_string_equal(text_string(&description), samples[i].expected);
        text_free(&description);
    }
}

static void finds_the_encoding_far_into_a_file(void **state) {
    (void)state;
    static const char *const last_lines[] = {"\u00b5s\n", "\265s\n"};
    for (size_t i = 0; i < COUNT_OF(last_lines); i++) {
        Text text = {0};
        while (text.length < 200000)
            text_append(&text, "the\n");
        text_append(&text, "%s", last_lines[i]);
        Text description = describe(text.data, text.length, &(Error){0});
        assert_contains(text_string(&description), "/50001:\u00b5s/");
        text_free(&description);
        text_free(&text);
    }
}

static void names_what_it_refuses(void **state) {
    (void)state;
    static char long_cell[2 * SHEET_CELL_LIMIT];
    memset(long_cell, 'x', sizeof long_cell);
    const Sample samples[] = {
        SAMPLE("a,b\n1,\"2\n3,4\n", "line 2: a quote is never closed"),
        SAMPLE("\"a\" b,1\n\"c\",2\n", "line 1: the quotes do not pair up"),
        SAMPLE("1,2\n\0\0\0", "binary"),
        SAMPLE("\0\0\0\0\0\0\0\0", "binary"),
        SAMPLE("\xff\xfex\0y", "ends inside a character"),
        SAMPLE("PK\3\4", "save the sheet as CSV"),
        {long_cell, sizeof long_cell, "longer than 64 KiB"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Error error = {0};
        Text description = describe(samples[i].text, samples[i].size, &error);
        assert_contains(error.text, samples[i].expected);
        text_free(&description);
    }
}

static void reads_numbers(void **state) {
    (void)state;
    static const struct {
        const char *cell;
        char mark;
        double value;
    } good[] = {
        {"+.5", '.', 0.5},        {"1,5E-03", ',', 1.5e-3},  {"1,234,567.5", '.', 1234567.5},
        {"1.234,5", ',', 1234.5}, {"1\u202f234", '.', 1234}, {"12,34,567", '.', 1234567},
        {"\u22122", '.', -2},     {"1.0D2", '.', 100},       {"-Inf", '.', -INFINITY},
    };
    static const char *const bad[] = {"",       ".",        "-",      "1e",          "1,5",   "0,123",
                                      "1,2345", "1234,567", "1.2.3",  "0x10",        "1e999", "1e-999",
                                      "5%",     "1 2",      "1,234,", "1,234,56,789"};
    double value;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        if (!sheet_number(good[i].cell, good[i].mark, &value) || value != good[i].value)
            fail_msg("misread %s", good[i].cell);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (sheet_number(bad[i], '.', &value))
            fail_msg("accepted %s", bad[i]);
}

static void rounds_as_strtod_does(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 20000; i++) {
        char cell[128];
        double value = ldexp(random_signed(1, i), (int)(random_bits(2, i) % 140) - 70);
        snprintf(cell, sizeof cell, i % 2 ? "%.*f" : "%.*e", (int)(random_bits(3, i) % 25), value);
        assert_true(sheet_number(cell, '.', &value));
        assert_true(value == strtod(cell, NULL));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_rows_as_they_were_saved),
        cmocka_unit_test(finds_the_encoding_far_into_a_file),
        cmocka_unit_test(names_what_it_refuses),
        cmocka_unit_test(reads_numbers),
        cmocka_unit_test(rounds_as_strtod_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
