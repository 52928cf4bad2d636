#include "base/file.h"
#include "base/interrupt.h"
#include "base/lock.h"
#include "src/records/reader.h"
#include "src/records/writer.h"
#include "tests/unit/scratch.h"

#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void assert_holds(const char *path, const char *text) {
    Bytes bytes;
    assert_true(file_read(path, UINT64_MAX, &bytes, &(Error){0}));
    assert_int_equal(bytes.size, strlen(text));
    assert_string_equal((char *)bytes.data, text);
    assert_int_equal((uintptr_t)bytes.data % 64, 0);
    bytes_free(&bytes);
}

static void assert_refused(const char *path, uint64_t limit, const char *cause) {
    Bytes bytes;
    Error error = {0};
    assert_false(file_read(path, limit, &bytes, &error));
    assert_int_equal(error.kind, ERROR_USAGE);
    assert_contains(error.text, cause);
}

static void reads_files_around_a_page(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 4095, 4096, 4097};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char text[4098] = "";
        memset(text, 'x', sizes[i]);
        scratch_write("page", text, sizes[i]);
        assert_holds("page", text);
    }
}

static void reads_a_pipe_that_outgrows_its_buffer(void **state) {
    (void)state;
    enum { COUNT = 1300001 };
    assert_int_equal(mkfifo("pipe", 0600), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        FILE *file = fopen("pipe", "wb");
        for (uint32_t i = 0; i < COUNT; i++)
            fwrite(&i, sizeof i, 1, file);
        _exit(fclose(file) != 0);
    }
    Bytes bytes;
    assert_true(file_read("pipe", COUNT * sizeof(uint32_t), &bytes, &(Error){0}));
    waitpid(child, NULL, 0);
    assert_int_equal(bytes.size, COUNT * sizeof(uint32_t));
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(((uint32_t *)bytes.data)[i], i);
    bytes_free(&bytes);
}

static void refuses_what_it_cannot_read(void **state) {
    (void)state;
    scratch_write("four", "1234", 4);
    assert_refused("four", 3, "limit of 3 B");
    assert_refused("/dev/zero", 3 << 20, "limit of 3 MiB");
    assert_refused(".", 100, "is a folder");
    assert_refused("absent", 100, "absent");
}

static bool write_text(FILE *file, const void *text, Error *error) {
    fputs(text ? text : "half", file);
    return text || error_set(error, ERROR_SYSTEM, "gave up");
}

static void writes_all_or_nothing(void **state) {
    (void)state;
    assert_true(file_write_atomic("out", write_text, "old", &(Error){0}));
    assert_false(file_write_atomic("out", write_text, NULL, &(Error){0}));
    assert_holds("out", "old");
    glob_t leftovers;
    assert_int_equal(glob(".*.tmp", 0, NULL, &leftovers), GLOB_NOMATCH);

    Error error = {0};
    assert_false(file_write_atomic("/dev/full", write_text, "text", &error));
    assert_int_equal(error.kind, ERROR_SYSTEM);
}

static bool write_under_signal(FILE *file, const void *text, Error *error) {
    raise(SIGTERM);
    return write_text(file, text, error);
}

static void a_signal_waits_for_a_write(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        interrupt_start();
        file_write_atomic("signalled", write_under_signal, "whole", &(Error){0});
        _exit(0);
    }
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGTERM);
    assert_holds("signalled", "whole");
}

static void keeps_links_and_permissions(void **state) {
    (void)state;
    scratch_write("private", "old", 3);
    assert_int_equal(chmod("private", 0600) | symlink("private", "link"), 0);
    assert_true(file_write_atomic("link", write_text, "new", &(Error){0}));
    assert_holds("private", "new");
    struct stat status;
    assert_int_equal(stat("private", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void judges_paths_without_touching_them(void **state) {
    (void)state;
    assert_int_equal(mkdir("folder", 0700) | symlink("../future", "folder/dangling"), 0);
    assert_true(file_same("future", "folder/dangling"));
    assert_true(file_same("future", "./folder/../future"));
    assert_false(file_same("future", "folder/future"));
    assert_true(file_check_writable("future", &(Error){0}));
    assert_int_not_equal(access("future", F_OK), 0);
    assert_false(file_check_writable("folder", &(Error){0}));
    assert_false(file_check_writable("absent/file", &(Error){0}));
    assert_false(file_check_writable("", &(Error){0}));
    assert_true(file_has_extension("A.CSV", ".csv"));
    assert_false(file_has_extension("csv", ".csv"));
}

static void a_lock_excludes_every_path_to_the_file(void **state) {
    (void)state;
    Lock first, second;
    assert_int_equal(symlink("locked", "soft"), 0);
    assert_true(lock_take(&first, "locked", &(Error){0}));
    assert_false(lock_take(&second, "./soft", &(Error){0}));
    assert_int_not_equal(access("locked", F_OK), 0);
    assert_true(lock_open_file(&first, "locked", &(Error){0}));
    assert_int_equal(link("locked", "hard"), 0);
    assert_false(lock_take(&second, "hard", &(Error){0}));
    assert_true(lock_release(&first));
    assert_true(lock_take(&second, "hard", &(Error){0}) && lock_release(&second));
}

static void a_file_that_appears_after_the_lock_is_kept(void **state) {
    (void)state;
    Lock lock;
    assert_true(lock_take(&lock, "late", &(Error){0}));
    scratch_write("late", "theirs", 6);
    assert_false(lock_open_file(&lock, "late", &(Error){0}));
    lock_release(&lock);
    assert_holds("late", "theirs");
}

static void assert_rows(const char *path, size_t count, Status first) {
    Results results;
    assert_true(reader_read(path, &results, &(Error){0}));
    assert_int_equal(results.count, count);
    assert_int_equal(results.rows->status, first);
    results_free(&results);
}

static void rows_replace_a_file_once_one_is_measured_or_on_demand(void **state) {
    (void)state;
    Error error = {0};
    Row ok = row_empty();
    ok.workload = ok.variant = ok.backend = "x";
    Row failed = ok;
    failed.status = STATUS_ERROR;
    scratch_write("rows", "old", 3);
    Writer *writer = writer_open("rows", &error);
    writer_add(writer, &failed, &error);
    assert_holds("rows", "old");
    writer_add(writer, &ok, &error);
    assert_rows("rows", 2, STATUS_ERROR);
    writer_close(writer, &error);

    writer = writer_open("rows", &error);
    writer_replace(writer, &failed, 1, &error);
    assert_rows("rows", 1, STATUS_ERROR);
    writer_replace(writer, (Row[]){ok, failed, ok}, 3, &error);
    assert_rows("rows", 3, STATUS_OK);
    assert_null(writer_open("rows", &(Error){0}));
    writer_close(writer, &error);
    assert_true(error_ok(&error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_around_a_page),
        cmocka_unit_test(reads_a_pipe_that_outgrows_its_buffer),
        cmocka_unit_test(refuses_what_it_cannot_read),
        cmocka_unit_test(writes_all_or_nothing),
        cmocka_unit_test(a_signal_waits_for_a_write),
        cmocka_unit_test(keeps_links_and_permissions),
        cmocka_unit_test(judges_paths_without_touching_them),
        cmocka_unit_test(a_lock_excludes_every_path_to_the_file),
        cmocka_unit_test(a_file_that_appears_after_the_lock_is_kept),
        cmocka_unit_test(rows_replace_a_file_once_one_is_measured_or_on_demand),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
