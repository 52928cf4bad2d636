#include "base/array.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/unit/scratch.h"

#include <math.h>

/* `expected` is "TYPE SHAPE: VALUES", or after ! a part of the message. */
static void assert_reads(const char *column, const char *expected) {
    Array array, wide;
    Error error = {0};
    if (!array_read("in", column, &array, &error)) {
        if (*expected != '!' || error.kind != ERROR_USAGE || !strstr(error.text, expected + 1))
            fail_msg("expected '%s', got '%s'", expected, error.text);
        return;
    }
    assert_int_equal((uintptr_t)array.data % 64, 0);
    assert_true(array_convert(&array, TYPE_F64, &wide, &error));
    Text text = {0};
    text_append(&text, "%s %s:", type_name(array.type), label_shape(array.shape).text);
    for (uint64_t i = 0; i < array_values(&wide); i++)
        text_append(&text, " %g", ((double *)wide.data)[i]);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
    array_free(&wide);
    array_free(&array);
}

typedef struct TextSample {
    const char *text, *column, *expected;
} TextSample;

static void assert_all_read(const TextSample *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        scratch_write("in", samples[i].text, strlen(samples[i].text));
        assert_reads(samples[i].column, samples[i].expected);
    }
}

static void reads_text(void **state) {
    (void)state;
    static const TextSample samples[] = {
        {"", NULL, "i64 0:"},
        {"# nothing\n\n", NULL, "i64 0:"},
        {"1\n\n-2 # low\n3", NULL, "i64 3: 1 -2 3"},
        {"12,\n13,\n", NULL, "i64 2: 12 13"},
        {"18446744073709551615\n", NULL, "u64 1: 1.84467e+19"},
        {"-9223372036854775808\n", NULL, "i64 1: -9.22337e+18"},
        {"Run 3\nMass in kg\n1.234\nnan\n", "mass in kg", "f64 2: 1.234 nan"},
        {"Run 3 of May\n1 2\n3 4 # last\n", NULL, "i64 2x2: 1 2 3 4"},
        {"# x y\n1 2\n3 4\n", "y", "i64 2: 2 4"},
        {"# x,y\n1,2\n3,4\n", "x", "i64 2: 1 3"},
        {"a,b\n1,5\n2,5\n", NULL, "i64 2x2: 1 5 2 5"},
        {"a\n1,5\n2,5\n", NULL, "f64 2: 1.5 2.5"},
        {"a\n1 234\n5\n", NULL, "i64 2: 1234 5"},
        {"sep=;\n1,5\n2,5\n", NULL, "f64 2: 1.5 2.5"},
        {"sep=,\n1,5\n", NULL, "i64 1x2: 1 5"},
        {"1,5\n2,6\n", "2", "i64 2: 5 6"},
        {"a;b\n1.234;2,5\n", NULL, "f64 1x2: 1234 2.5"},
        {",,\n,a,b,\n,\"1,234.5\",2,\n", NULL, "f64 1x2: 1234.5 2"},
        {"ann,1,\nbob,2,x\n", "2", "i64 2: 1 2"},
        {"name,2023,2024\nann,1,2\n", "2024", "i64 1: 2"},
        {"1,5\n2,5\n", NULL, "!in, line 1: '1,5' is ambiguous"},
        {"a;b\n1.234;2\n", NULL, "!line 2: '1.234' is ambiguous"},
        {"a\n1,234\n", NULL, "!line 2: '1,234' is ambiguous"},
        {"1.5;2\n2,5;3\n", NULL, "!line 2: '2,5' needs a decimal comma"},
        {"1,2,3\n4,5\n", NULL, "!line 2: the row that starts '4' has 2 cells"},
        {"a,b\n1,5,2,5\n", NULL, "!has 2 cells, but line 2 has 4"},
        {"a,b,c\n1,,3\n", NULL, "!line 2, column 2: the cell is empty"},
        {"12x\n3\n", NULL, "!line 1, column 1: '12x' is not a number"},
        {"a\nabout 2\n3\n", NULL, "!line 2, column 1: 'about 2'"},
        {"\uff11\n3\n", NULL, "!line 1, column 1"},
        {"1\n#N/A\n", NULL, "!line 2, column 1: '#N/A'"},
        {"hello\n", NULL, "!'hello' is not a number"},
        {"a,b\nann,1\nTotal,1\n", "b", "!looks like a total"},
        {"a,b\n1,2\n", "3", "!from 1 to 2, or one of: a, b"},
        {"city,rain\nOslo,about 1.5\nBern,2.5\n", "rain", "!line 2, column 2: 'about 1.5'"},
        {"city,rain\nOslo,\nBern,2.5\n", "rain", "!line 2, column 2: the cell is empty"},
        {"city,rain\nOslo,wet\nBern,2.5\n", "2", "!line 2, column 2: 'wet'"},
        {"a,a\n1,2\n", "a", "!2 columns are named 'a'"},
        {"PK\3\4 arr_0.npy", NULL, "!.npz"},
    };
    assert_all_read(samples, COUNT_OF(samples));
}

static void drops_no_row(void **state) {
    (void)state;
    static const TextSample samples[] = {
        {"order,kg\n#71,8\n#72,1\nB9,2\n", "kg", "i64 3: 8 1 2"},
        {"order,kg\n#71,8\n#72,1\n", "2", "i64 2: 8 1"},
        {"#71,8\n#72,1\nB9,2\n", "2", "i64 3: 8 1 2"},
        {"#71,8\n#72,1\n", "2", "i64 2: 8 1"},
        {"colour,kg\n#ff0000,8\n#00ff00,1\n", "kg", "i64 2: 8 1"},
        {"order,kg\n#71,\"1,234.5\"\n\"#x\",1\nB9,2\n", "kg", "f64 3: 1234.5 1 2"},
        {",kg\n#71,8\nB9,2\n", NULL, "i64 2: 8 2"},
        {"order,kg\n# checked, twice\n# Oslo,3\n##71,8\nB9,2\n", "kg", "i64 1: 2"},
        {"x,y\n1,2\n#3,4\n# 5,6\n", NULL, "i64 1x2: 1 2"},
        {"#1:x 2:y\n1 2\n# 3 4\n", "2", "i64 1: 2"},
        {"order,kg\n#71,8\n#72,1\n", NULL, "!line 2, column 1: '#71' is not a number"},
        {"order,kg\n#71,\nB9,2\n", "kg", "!line 2, column 2: the cell is empty"},
        {"order,kg\n#71,8\n72,2\n", "kg", "!line 2: '#71' is ambiguous"},
        {"city,kg\n#Oslo,8\nBern,2\n", "kg", "!line 2: '#Oslo' is ambiguous"},
        {"1\n#WERT!\n", NULL, "!line 2, column 1: '#WERT!'"},
        {"1\n#N/D\n", NULL, "!line 2, column 1: '#N/D'"},
        {"kg\n1\n\"\"\n3\n", NULL, "!line 3, column 1: the cell is empty"},
        {"kg\n\"\"\n3\n", NULL, "!line 2, column 1: the cell is empty"},
        {"Title\n\"\"\nkg\n3\n", NULL, "i64 1: 3"},
        {"kg\nmissing\n3\n", NULL, "!line 2, column 1: 'missing'"},
        {"3 metres\n4\n5\n", NULL, "!line 1, column 1: '3 metres'"},
        {"2024 sales\n4\n5\n", NULL, "i64 2: 4 5"},
        {"t,10 mm depth\n1,2\n", NULL, "i64 1x2: 1 2"},
        {"name,kg\nann,\nbob,\ncid,2\n", "2", "!line 2, column 2: the cell is empty"},
        {"ann,\nbob,2\n", "2", "!line 1, column 2: the cell is empty"},
        {"ann,1,\nbob,,\ncid,2,x\n", "2", "!line 2, column 2: the cell is empty"},
        {"A17,5,\n18,6,x\n", "2", "i64 2: 5 6"},
        {"name kg\nann wet\nbob 2\n", "2", "!line 2, column 2: 'wet'"},
        {"name,kg\nann,7\nbob,2\n", "7", "!has no column '7'"},
        {"name,kg,\nann,7,x\n", "2", "i64 1: 7"},
        {"Run,3\nBy,ann\nname,x,y\nann,1,2\n", "3", "i64 1: 2"},
        {"# 2 columns\n5 6\n", "2", "i64 1: 6"},
    };
    assert_all_read(samples, COUNT_OF(samples));
}

static void adds_no_index_or_total(void **state) {
    (void)state;
    static const TextSample samples[] = {
        {",kg\n0,1.5\n1,2.5\n", NULL, "f64 2: 1.5 2.5"},
        {",kg\n3,5\n8,6\n", NULL, "i64 2: 5 6"},
        {"\ta\tb\nann\t1\t2\n", NULL, "i64 1x2: 1 2"},
        {"Title\n;a;b\n0;1,5;2\n", NULL, "f64 1x2: 1.5 2"},
        {",Unnamed: 0,kg\n0,0,7\n1,1,8\n", NULL, "i64 2: 7 8"},
        {",0,1\n0,5,6\n1,7,8\n", NULL, "i64 2x2: 5 6 7 8"},
        {",0,1\n0,5,6\n1,7,8\n", "1", "i64 2: 6 8"},
        {",2023,2024\n0,5,6\n", "2023", "i64 1: 5"},
        {"\"\",\"kg\"\n\"1\",7\n\"2\",8\n", NULL, "i64 2: 7 8"},
        {"\"kg\"\n\"1\" 700\n\"2\" 800\n", NULL, "i64 2: 700 800"},
        {"\"a\",\"b\"\n\"1\",5,6\n\"2\",7,8\n", "b", "i64 2: 6 8"},
        {"\"Title\"\n\"5\",\"6\"\n\"7\",\"8\"\n", NULL, "i64 2x2: 5 6 7 8"},
        {"#,kg\n1,7\n2,8\n", NULL, "i64 2: 7 8"},
        {"#\tkg\n1\t7\n2\t8\n", NULL, "i64 2: 7 8"},
        {"#\tnote\n5\t7\n2\t8\n", NULL, "i64 2x2: 5 7 2 8"},
        {",0\n0,7\n1,8\n", NULL, "i64 2: 7 8"},
        {"index,kg\n0,7\n1,8\n", NULL, "i64 2: 7 8"},
        {"index,kg\n100,7\n103,8\n", NULL, "i64 2x2: 100 7 103 8"},
        {"x,y\n0,7\n1,8\n", NULL, "i64 2x2: 0 7 1 8"},
        {",y\n0.5,7\n1,8\n", NULL, "!line 2: the row that starts '0.5' is ambiguous"},
        {",,y\n0,0,7\n0,1,8\n", NULL, "!may be an index or values"},
        {"a b\n1 5 6\n2 7 8\n", NULL, "!a title or a header without the index"},
        {"0,1,2\n0.5,1.5,2.5\n", NULL, "!line 1: the row that starts '0' is ambiguous"},
        {",2023,2024\n0,5,6\n", "2", "!a header or values"},
        {"0,1,2\n3,4,5\n", NULL, "i64 2x3: 0 1 2 3 4 5"},
        {",kg\n0,1\n1,2\nTotaal,3\n", NULL, "!line 4: the row that starts 'Totaal' looks like a total"},
        {"a,b\nann,1\nSubtotal,1\nbob,2\n", "b", "!line 3"},
        {"a,b\nann,1\nbob,3\nMean:,2\n", "b", "!line 4"},
        {"a,b\nann,1\nbob,3\n,4\n", "b", "!line 4"},
        {"op,ns\nsum,1\nmin,2\nmax,3\n", "ns", "i64 3: 1 2 3"},
    };
    assert_all_read(samples, COUNT_OF(samples));
}

static void changes_no_value(void **state) {
    (void)state;
    static const TextSample samples[] = {
        {"kg (net)\n4 321\n5 432\n", NULL, "!line 2: '4 321' is ambiguous"},
        {"kg (net)\n4 321\n5 432\n", "kg (net)", "i64 2: 4321 5432"},
        {"x y\n4 321\n5 432\n", "y", "i64 2: 321 432"},
        {"4 321\n5 432\n", NULL, "!line 1: '4 321' is ambiguous"},
        {"4,321,000\n5,432,000\n", NULL, "!line 1: '4,321,000' is ambiguous"},
        {"mass, kg\n1,5\n2,5\n", NULL, "!line 2: '1,5' is ambiguous"},
        {"x,\n1,5\n2,5\n", NULL, "!line 2: '1,5' is ambiguous"},
        {"sep=;\n4 321\n", NULL, "i64 1: 4321"},
        {"sep= \n4 321\n", NULL, "i64 1x2: 4 321"},
        {"4 321\n5 43\n", NULL, "i64 2x2: 4 321 5 43"},
        {"a;b\n1.234;5\n1.234.567;6\n", NULL, "i64 2x2: 1234 5 1.23457e+06 6"},
        {"a;b\n1.500e-3;2,5\n1,250;1.000\n", NULL, "f64 2x2: 0.0015 2.5 1.25 1000"},
        {"a;b\n1.5e-3;1.250\n", NULL, "f64 1x2: 0.0015 1.25"},
        {"9007199254740993\n0.5\n", NULL, "!line 1, column 1: '9007199254740993' has more digits"},
        {"9007199254740993.0\n", NULL, "!has more digits"},
        {"18446744073709551617\n", NULL, "!has more digits"},
        {"18446744073709551615\n-1\n", NULL, "!has more digits"},
        {"-9223372036854775809\n", NULL, "!has more digits"},
        {"9007199254740993e0\n18446744073709551616\n602200000000000000000000\n", NULL,
         "f64 3: 9.0072e+15 1.84467e+19 6.022e+23"},
        {"1\n1e-400\n", NULL, "!line 2, column 1: '1e-400'"},
        {"0e-400\n5e-324\n", NULL, "f64 2: 0 4.94066e-324"},
        {"2\n1.#INF\n", NULL, "!line 2, column 1: '1.#INF'"},
    };
    assert_all_read(samples, COUNT_OF(samples));
}

static void keeps_the_headings(void **state) {
    (void)state;
    static const TextSample samples[] = {
        {"1,2,3\n", NULL, ""},      {"Title\nt,r0\n1,2\n", NULL, "t|r0"}, {"# t r0\n1 2\n", NULL, "t|r0"},
        {"# 5 6\n1 2\n", NULL, ""}, {",t,r0\n0,1,2\n", NULL, "t|r0"},     {"t,r0\n1,2\n", "2", "r0"},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        scratch_write("in", samples[i].text, strlen(samples[i].text));
        Array array;
        assert_true(array_read("in", samples[i].column, &array, &(Error){0}));
        Text headings = {0};
        for (size_t j = 0; j < array.headings.count; j++)
            text_append_item(&headings, "|", array.headings.items[j]);
        assert_string_equal(text_string(&headings), samples[i].expected);
        text_free(&headings);
        array_free(&array);
    }
}

#define DATA(bytes) bytes, sizeof(bytes) - 1

typedef struct NpySample {
    const char *descr, *is_fortran, *shape, *data;
    size_t size;
    const char *expected;
} NpySample;

/* Leaves the header unpadded, so that the data is not aligned. */
static Text make_npy(int version, const NpySample *sample) {
    Text header = {0}, file = {0};
    text_append(&header, "{'shape': (%s), 'descr': %s, 'fortran_order': %s}\n", sample->shape, sample->descr,
                sample->is_fortran);
    text_append(&file, "\x93NUMPY%c%c%c", version, 0, (int)header.length);
    text_append_bytes(&file, "\0\0\0", version == 1 ? 1 : 3);
    text_append_bytes(&file, header.data, header.length);
    text_append_bytes(&file, sample->data, sample->size);
    text_free(&header);
    return file;
}

static const NpySample npy_samples[] = {
    {"'|u1'", "True", "2, 3", DATA("\1\4\2\5\3\6"), "i32 2x3: 1 2 3 4 5 6"},
    {"'|i1'", "True", "2, 2, 1, 1", DATA("\1\3\2\xff"), "i32 4x1x1: 1 2 3 -1"},
    {"'|b1'", "False", "2,", DATA("\0\1"), "i32 2: 0 1"},
    {"'>i2'", "False", "", DATA("\xff\xfe"), "i32 1: -2"},
    {"'<u4'", "False", "1L,", DATA("\1\1\0\0"), "u32 1: 257"},
    {"'<f2'", "False", "3,", DATA("\0\x3e\1\0\0\xfc"), "f32 3: 1.5 5.96046e-08 -inf"},
    {"'>c8'", "False", "1,", DATA("\x3f\x80\0\0\xc0\0\0\0"), "f32 1: 1 -2"},
    {"'<f8'", "True", "0, 5", DATA(""), "f64 0x5:"},
    {"'<f8'", "False", "2,", DATA("12345678"), "!cut short"},
    {"'|u1'", "False", "1,", DATA("12"), "!one array"},
    {"'<f8'", "False", "4294967296, 4294967296", DATA(""), "!past the limit"},
    {"'<f8'", "False", "-1,", DATA(""), "!damaged"},
    {"'|O'", "False", "1,", DATA("x"), "!Python objects"},
    {"'<U3'", "False", "1,", DATA("x"), "!'<U3'"},
    {"[('a', '<f4')]", "False", "1,", DATA("1234"), "!structured"},
};

static void reads_npy(void **state) {
    (void)state;
    for (int version = 1; version <= 3; version++) {
        for (size_t i = 0; i < COUNT_OF(npy_samples); i++) {
            Text file = make_npy(version, &npy_samples[i]);
            scratch_write("in", file.data, file.length);
            assert_reads(NULL, npy_samples[i].expected);
            text_free(&file);
        }
    }
}

static void assert_survives(const char *bytes, size_t size, const char *column) {
    scratch_write("in", bytes, size);
    Array array;
    Error error = {0};
    if (!array_read("in", column, &array, &error)) {
        assert_int_equal(error.kind, ERROR_USAGE);
        assert_null(strchr(error.text, '\n'));
    }
    array_free(&array);
}

static void survives_damage(void **state) {
    (void)state;
    static const char alphabet[] = "0123456789,,;;..\t  \n\n\n\"#-ea\xe9";
    for (uint64_t seed = 0; seed < 1500; seed++) {
        Text file = make_npy(1 + (int)(seed % 3), &npy_samples[seed % COUNT_OF(npy_samples)]);
        file.data[random_bits(seed, 0) % file.length] = (char)random_bits(seed, 1);
        assert_survives(file.data, seed % 4 ? file.length : random_bits(seed, 2) % file.length, NULL);
        text_free(&file);
        char text[24];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = alphabet[random_bits(seed, i) % (sizeof alphabet - 1)];
        assert_survives(text, random_bits(seed, 99) % sizeof text,
                        (const char *[]){NULL, "2", "a"}[seed % 3]);
    }
}

static Array random_array(Type type, uint64_t seed) {
    uint64_t rows = 1 + random_bits(seed, 100) % 4, columns = 1 + random_bits(seed, 101) % 3;
    Array array = {.type = type, .shape = columns > 1 ? (Shape){2, {rows, columns}} : (Shape){1, {rows}}};
    assert_true(array_allocate(&array, &(Error){0}));
    for (uint64_t i = 0; i < rows * columns; i++) {
        /* Short values are the ones that can pass for decimals or thousands. */
        uint64_t bits = random_bits(seed, i) % (seed % 2 ? 1000 : UINT64_MAX);
        if (type == TYPE_F32)
            ((float *)array.data)[i] = (float)bits / 1000;
        else if (type == TYPE_F64)
            ((double *)array.data)[i] = (double)(int64_t)bits / 1000;
        else if (type_size(type) == 4)
            ((uint32_t *)array.data)[i] = (uint32_t)bits;
        else
            ((uint64_t *)array.data)[i] = bits;
    }
    return array;
}

static void reads_back_what_it_writes(void **state) {
    (void)state;
    static const char *const paths[] = {"out.npy", "out.txt", "out.csv", "out.tsv"};
    for (uint64_t seed = 0; seed < 288; seed++) {
        Type type = (Type)(TYPE_I32 + seed / 2 % 6);
        const char *path = paths[seed / 12 % COUNT_OF(paths)];
        Array array = random_array(type, seed), loaded = {0}, converted = {0};
        Error error = {0};
        if (!array_write(path, &array, &error) || !array_read(path, NULL, &loaded, &error) ||
            !array_convert(&loaded, type, &converted, &error))
            fail_msg("seed %d: %s", (int)seed, error.text);
        assert_string_equal(label_shape(converted.shape).text, label_shape(array.shape).text);
        assert_memory_equal(converted.data, array.data, array_values(&array) * type_size(type));
        assert_null(loaded.typed ? loaded.storage : NULL);
        array_free(&array);
        array_free(&loaded);
        array_free(&converted);
    }
}

static Array scalar(double *value) {
    return (Array){.type = TYPE_F64, .data = value};
}

static void converts_only_what_fits(void **state) {
    (void)state;
    struct {
        double value;
        Type type;
        bool fits;
    } samples[] = {
        {-0x1p31, TYPE_I32, true}, {0x1p31, TYPE_I32, false},  {0.5, TYPE_I64, false},
        {0x1p63, TYPE_I64, false}, {0x1p63, TYPE_U64, true},   {-1, TYPE_U32, false},
        {NAN, TYPE_I32, false},    {NAN, TYPE_F32, true},      {1e39, TYPE_F32, false},
        {0.1, TYPE_F32, true},     {3.4e38, TYPE_BF16, false},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Array array = scalar(&samples[i].value), copy;
        assert_int_equal(array_fits(&array, samples[i].type), samples[i].fits);
        assert_int_equal(array_convert(&array, samples[i].type, &copy, &(Error){0}), samples[i].fits);
        array_free(&copy);
    }
    Array past_a_tie = scalar(&(double){1 + 0x1p-8 + 0x1p-40}), rounded;
    assert_true(array_convert(&past_a_tie, TYPE_BF16, &rounded, &(Error){0}));
    assert_int_equal(*(uint16_t *)rounded.data, 0x3f81);
    array_free(&rounded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_text),
        cmocka_unit_test(drops_no_row),
        cmocka_unit_test(adds_no_index_or_total),
        cmocka_unit_test(changes_no_value),
        cmocka_unit_test(keeps_the_headings),
        cmocka_unit_test(reads_npy),
        cmocka_unit_test(survives_damage),
        cmocka_unit_test(reads_back_what_it_writes),
        cmocka_unit_test(converts_only_what_fits),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
