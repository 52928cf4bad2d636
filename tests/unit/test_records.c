/* The results file: what the writer stores, and what the reader makes of clean, resaved and damaged files. */
#include "base/file.h"
#include "src/records/overlap.h"
#include "src/records/reader.h"
#include "src/records/writer.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#define HEADER "format,workload,variant,backend,size,status,median_ns,rate\n"
#define SEMICOLON_HEADER "format;workload;variant;backend;size;status;median_ns;rate\n"
#define LINE "1,sum,k0,cpu,1048576,ok,1234.5,1.234\n"

static char path[] = "/tmp/gpubench-records-XXXXXX";

static void store(const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void assert_file_holds(const char *part) {
    Bytes bytes;
    Error error = {0};
    assert_true(file_read(path, 1 << 20, &bytes, &error));
    if (!strstr((const char *)bytes.data, part))
        fail_msg("'%s' is not in\n%s", part, bytes.data);
    bytes_free(&bytes);
}

static Results read_back(void) {
    Results results;
    Error error = {0};
    if (!reader_read(path, &results, &error))
        fail_msg("%s", error.text);
    return results;
}

static Row small_row(void) {
    Row row = row_empty();
    row.workload = "sum";
    row.variant = "k0";
    row.backend = "cpu";
    return row;
}

static Results round_trip(const Row *row) {
    Error error = {0};
    Writer *writer = writer_open(path, &error);
    assert_true(writer && writer_add(writer, row, &error) && writer_close(writer, &error));
    return read_back();
}

static void every_column_survives(void **state) {
    (void)state;
    Row row = row_empty();
    row.status = STATUS_WRONG;
    Label texts[ROW_COLUMNS];
    for (size_t i = 0; i < ROW_COLUMNS; i++) {
        texts[i] = label_printf("text %zu", i);
        if (row_columns[i].kind == COLUMN_TEXT)
            row_set_text(&row, &row_columns[i], texts[i].text);
        else if (column_is_numeric(&row_columns[i]))
            row_set_number(&row, &row_columns[i],
                           (double)i + (row_columns[i].kind == COLUMN_NUMBER ? 0.125 : 0));
    }
    Results results = round_trip(&row);
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++) {
        Label a, b;
        assert_string_equal(row_text(results.rows, column, &a), row_text(&row, column, &b));
    }
    results_free(&results);
}

static void numbers_are_whole_or_empty(void **state) {
    (void)state;
    Row row = small_row();
    row.elements = 281474976710655;
    row.median_ns = INFINITY;
    row.min_ns = 12345678901.4;
    Results results = round_trip(&row);
    assert_file_holds(",281474976710655,ok,,,12345678901,,");
    assert_true(results.rows->elements == row.elements && isnan(results.rows->median_ns));
    results_free(&results);
}

static void text_stays_text(void **state) {
    (void)state;
    static const struct {
        const char *given, *stored, *read;
    } cases[] = {
        {"=1+1", ",'=1+1,", "=1+1"},
        {"\t @x ", ",'@x,", "@x"},
        {"-1", ",'-1,", "-1"},
        {"'=1", ",''=1,", "'=1"},
        {"a,\"b\"", ",\"a,\"\"b\"\"\",", "a,\"b\""},
        {"a;=1", ",\"a;=1\",", "a;=1"},
        {"a\nb\033c", ",a b c,", "a b c"},
        {"\xc3\xa4\xff\xc3", ",\xc3\xa4\xef\xbf\xbd\xef\xbf\xbd,", "\xc3\xa4\xef\xbf\xbd\xef\xbf\xbd"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Row row = small_row();
        row.device = cases[i].given;
        Results results = round_trip(&row);
        assert_file_holds(cases[i].stored);
        assert_string_equal(results.rows->device, cases[i].read);
        results_free(&results);
    }
}

static void overlong_text_is_shortened_to_fit_the_reader(void **state) {
    (void)state;
    static char log[100000];
    memset(log, 'x', sizeof log - 1);
    Row row = small_row();
    row.reason = log;
    Results results = round_trip(&row);
    assert_in_range(strlen(results.rows->reason), 60000, 65536);
    results_free(&results);
}

static void a_run_without_rows_keeps_the_old_file(void **state) {
    (void)state;
    store("old");
    Error error = {0};
    assert_true(writer_close(writer_open(path, &error), &error));
    assert_file_holds("old");
}

static void a_failed_write_leaves_whole_rows(void **state) {
    (void)state;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_IGN);
    Error error = {0};
    Row row = small_row();
    Writer *writer = writer_open(path, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max}), 0);
    size_t written = 0;
    while (written < 100 && writer_add(writer, &row, &error))
        written++;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    writer_close(writer, &error);
    assert_int_equal(error.kind, ERROR_SYSTEM);
    Results results = read_back();
    assert_int_equal(results.count, written);
    assert_int_equal(results.cut_line, 0);
    results_free(&results);
}

static void resaved_files_read_the_same(void **state) {
    (void)state;
    static const char *const files[] = {
        HEADER LINE,
        "\xef\xbb\xbfMy results\r\n\r\n" HEADER ",,,,,,,\r\n" LINE,
        SEMICOLON_HEADER "1;sum;k0;cpu;1.048.576;OK;1.234,5;1,234\n",
        SEMICOLON_HEADER "1;sum;k0;cpu;1\u00a0048\u00a0576;ok;1\u00a0234,5;1,234\n",
        SEMICOLON_HEADER "1;sum;k0;cpu;1 048 576;ok;1 234,5;1,234\n",
        SEMICOLON_HEADER "1;sum;k0;cpu;1048576;ok;1234.5;1.234\n",
        HEADER "1.0,sum,k0,cpu,1.048576E+06,ok,\"1,234.5\",1.234",
        "Rate\tnotes\tMedian ns\tSTATUS\tsize\tbackend\tvariant\tworkload\n"
        "1.234\thello\t1234.5\tok\t1048576\tcpu\tk0\tsum\n",
        HEADER HEADER LINE,
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        store(files[i]);
        Results results = read_back();
        assert_int_equal(results.count, 1);
        assert_string_equal(results.rows->size, "1048576");
        assert_true(results.rows->median_ns == 1234.5 && results.rows->rate == 1.234);
        results_free(&results);
    }
}

static void a_cut_off_last_line_is_left_out(void **state) {
    (void)state;
    static const char *const files[] = {HEADER LINE "1,sum,k1,cpu,1048576,ok,12",
                                        HEADER LINE "1,sum,\"k1, or", HEADER LINE "1,sum,\xc3"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        store(files[i]);
        Results results = read_back();
        assert_int_equal(results.count, 1);
        assert_int_equal(results.cut_line, 3);
        results_free(&results);
    }
}

static void refusals_name_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"a,b\n1,2\n", "no header"},
        {HEADER, "no rows"},
        {"format,workload,variant,nanoseconds\n2,sum,k0,5\n", "line 2: results format 2 is newer"},
        {"format,workload,variant\n1,sum,k0\n", "no backend column"},
        {"format,workload,variant,Variant\n", "two columns are named variant"},
        {HEADER "1,sum,k0\n" LINE, "line 2: 3 cells"},
        {HEADER LINE "1,sum,k0,cpu,8,ok,fast,1\n", "line 3: median_ns is 'fast'"},
        {HEADER "1,sum,k0,cpu,8,ok,-5,1\n", "median_ns is '-5'"},
        {HEADER "1,sum,k0,cpu,8,fine,5,1\n", "status is 'fine'"},
        {SEMICOLON_HEADER "1;sum;k0;cpu;8;ok;1.234;1\n", "line 2: '1.234' is ambiguous"},
        {SEMICOLON_HEADER "1;sum;k0;cpu;8;ok;1.234.567;0.5\n", "'1.234.567' needs a decimal comma"},
        {LINE HEADER LINE, "line 1: a result stands above the header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        store(cases[i][0]);
        Results results;
        Error error = {0};
        assert_false(reader_read(path, &results, &error));
        assert_int_equal(error.kind, ERROR_USAGE);
        if (!strstr(error.text, cases[i][1]))
            fail_msg("'%s' is not in '%s'", cases[i][1], error.text);
    }
}

static void overlap_is_explained_from_the_stages(void **state) {
    (void)state;
    static const struct {
        double upload_ns, compute_ns, download_ns, median_ns;
        const char *words;
    } cases[] = {
        {4, 3, 1, 5,
         "Overlap gains 1.60x over the same 8 chunks in turn, of at most 2.00x; the longest stage is "
         "upload."},
        {1, 38, 1, 39, "Overlap cannot help much: 95% of the run is compute."},
        {2, 2, 4, 10, "Overlap loses: the stages slow each other, and take 1.25x as long as in turn."},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Row row = row_empty();
        row.chunks = 8;
        row.upload_ns = cases[i].upload_ns;
        row.compute_ns = cases[i].compute_ns;
        row.download_ns = cases[i].download_ns;
        row.median_ns = cases[i].median_ns;
        Text text = {0};
        overlap_explain(&text, &row, NULL);
        assert_string_equal(text.data, cases[i].words);
        text_free(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_column_survives),
        cmocka_unit_test(numbers_are_whole_or_empty),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(overlong_text_is_shortened_to_fit_the_reader),
        cmocka_unit_test(a_run_without_rows_keeps_the_old_file),
        cmocka_unit_test(a_failed_write_leaves_whole_rows),
        cmocka_unit_test(resaved_files_read_the_same),
        cmocka_unit_test(a_cut_off_last_line_is_left_out),
        cmocka_unit_test(refusals_name_the_cause),
        cmocka_unit_test(overlap_is_explained_from_the_stages),
    };
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return 1;
    close(descriptor);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
