/* The patterns that are found in wrong elements. */
#include "bench/mistakes.h"
#include "tests/unit/scratch.h"

/* A picture has a line for each row. A dot is right; x is wrong, 0 is zero and ? is untouched. */
static void assert_pattern(const char *picture, const char *expected) {
    uint64_t columns = strcspn(picture, " "), rows = (strlen(picture) + 1) / (columns + 1);
    Mistakes mistakes = mistakes_start(rows > 1 ? (Shape){2, {rows, columns}} : (Shape){1, {columns}});
    for (uint64_t i = 0; i < rows * columns; i++) {
        char mark = picture[i + i / columns];
        uint32_t got = mark == '?' ? UINT32_MAX : mark == '0' ? 0 : 0xff;
        if (mark != '.')
            mistakes_add(&mistakes, i, &got, sizeof got);
    }
    Error failure = {0};
    if (mistakes.count)
        error_set(&failure, ERROR_WRONG, "%s", mistakes_first_place(&mistakes).text);
    mistakes_finish(&mistakes, &failure);
    assert_string_equal(failure.text, expected);
}

static void in_a_list(void **state) {
    (void)state;
    assert_pattern("....", "");
    assert_pattern("x", "[0]");
    assert_pattern("xxx0", "[0]; wrong: every element");
    assert_pattern("0000", "[0]; wrong: every element; all of those are 0");
    assert_pattern("...?", "[3]; wrong: only the last element; never written, or computed from memory that "
                           "was never written");
    assert_pattern("....x?x", "[4]; wrong: only the last 3 elements (from 4 on)");
    assert_pattern("xx...", "[0]; wrong: only the first 2 elements");
    assert_pattern("..x..", "[2]; wrong: only element 2");
    assert_pattern(".x.x.x.", "[1]; wrong: only element 1 of every 2");
    assert_pattern("..xx..xx..x", "[2]; wrong: only elements 2 to 3 of every 4");
    assert_pattern("..xx..xx..x.", "[2]; wrong: 5 of 12 elements, all within elements 2 to 10");
    assert_pattern("....x.x.x.", "[4]; wrong: 3 of 10 elements, all within elements 4 to 8");
    assert_pattern("x.xx", "[0]; wrong: 3 of 4 elements");
}

static void in_a_matrix(void **state) {
    (void)state;
    assert_pattern("..xx ..xx", "[0, 2]; wrong: only the last 2 columns (from 2 on)");
    assert_pattern("... xxx ...", "[1, 0]; wrong: only row 1");
    assert_pattern("..x ..x xxx", "[0, 2]; wrong: only the last row and the last column");
    assert_pattern("... .xx", "[1, 1]; wrong: only the last 2 columns (from 1 on) in the last row");
    assert_pattern("x.x.x x.x.x", "[0, 0]; wrong: only column 0 of every 2");
    assert_pattern("..xx ...x", "[0, 2]; wrong: 3 of 8 elements, all within the last 2 columns (from 2 on)");
    assert_pattern(".xx x.x xx.", "[0, 1]; wrong: 6 of 9 elements");
    assert_pattern("x.xx x.xx", "[0, 0]; wrong: 6 of 8 elements");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_a_list), cmocka_unit_test(in_a_matrix)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
