#include "src/measure/failing_sizes.h"

#include "base/memory.h"
#include "src/measure/selection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONG_SIDE = 1 << 16, LARGEST_MULTIPLE = 1 << 16, SIZES_NAMED = 6 };

#define SHORT_SIZES "2,3,4,5,8,16,17,24,32,33,48,64,65,96,128"

const char *failing_sizes_to_try(const Problem *problem) {
    static const char *const by_rank[] = {
        [1] = SHORT_SIZES,
        [2] = SHORT_SIZES ",65x64,64x65,32x128",
        [3] = SHORT_SIZES ",65x64x64,64x65x64,64x64x65,32x64x128",
    };
    Sizes sizes = problem->workload->sizes(problem, false);
    uint64_t usual = 0;
    if (size_parse(sizes.size, &usual, &(Error){0}) && usual >= LONG_SIDE)
        return SHORT_SIZES ",256,257,512,768,1024,1025,4096,4097,65536";
    /* A short size is the side of a square or a cube. */
    Shapes shapes = {0};
    shapes_add_list(&shapes, sizes.verify, &(Error){0});
    int rank = 1;
    for (size_t i = 0; i < shapes.count; i++)
        rank = shapes.items[i].rank > rank ? shapes.items[i].rank : rank;
    free(shapes.items);
    return by_rank[rank];
}

/* A size with no elements passes whatever the code does. */
void failing_sizes_add(SizesTried *sizes, Shape shape, bool failed) {
    if (failed)
        *MEMORY_APPEND(sizes->failed, sizes->failed_count) = shape;
    else if (shape_elements(shape))
        *MEMORY_APPEND(sizes->passed, sizes->passed_count) = shape;
}

/* A rule holds for a shape if its test does for any of these axes, which are bits. */
typedef struct Rule {
    bool (*test)(Shape shape, int axis, uint64_t number);
    uint64_t number;
    unsigned axes;
} Rule;

static bool is_no_multiple(Shape shape, int axis, uint64_t number) {
    return shape.extent[axis] % number != 0;
}

static bool is_above(Shape shape, int axis, uint64_t number) {
    return shape.extent[axis] > number;
}

static bool is_below(Shape shape, int axis, uint64_t number) {
    return shape.extent[axis] < number;
}

static bool is_no_power_of_two(Shape shape, int axis, uint64_t number) {
    (void)number;
    return !size_is_power_of_two(shape.extent[axis]);
}

static bool differs_from_first(Shape shape, int axis, uint64_t number) {
    (void)number;
    return shape.extent[axis] != shape.extent[0];
}

static unsigned axes_where(Rule rule, Shape shape) {
    unsigned axes = 0;
    for (int axis = 0; axis < shape.rank; axis++)
        axes |= (unsigned)rule.test(shape, axis, rule.number) << axis;
    return axes;
}

/* Narrows the rule to the axes on which only failures meet it. Returns whether they all do. */
static bool fits(Rule *rule, const SizesTried *sizes) {
    rule->axes = (1U << sizes->failed[0].rank) - 1;
    for (size_t i = 0; i < sizes->passed_count; i++)
        rule->axes &= ~axes_where(*rule, sizes->passed[i]);
    unsigned used = 0;
    for (size_t i = 0; i < sizes->failed_count; i++) {
        if (!(axes_where(*rule, sizes->failed[i]) & rule->axes))
            return false;
        used |= axes_where(*rule, sizes->failed[i]);
    }
    rule->axes &= used;
    return true;
}

/* "those that are", or "those where m or n is", by the names of `solve`'s parameters. */
static void name_axes(Text *text, const SizesTried *sizes, unsigned axes) {
    const UserInterface *user = sizes->workload->user;
    int rank = sizes->failed[0].rank;
    if (rank == 1) {
        text_append(text, ": only those that are ");
        return;
    }
    Words names = {0};
    words_split(&names, user && user->entries && user->entries->sizes ? user->entries->sizes : "", ',');
    text_append(text, ": only those where ");
    for (int axis = 0; axis < rank; axis++) {
        if (!(axes >> axis & 1))
            continue;
        const char *name = names.count >= (size_t)rank ? strrchr(names.items[axis], ' ') : NULL;
        unsigned later = axes >> (axis + 1);
        text_append(text, "%s%s", name ? name + 1 : label_printf("extent %d", axis + 1).text,
                    !later                        ? " is "
                    : size_is_power_of_two(later) ? " or "
                                                  : ", ");
    }
    words_free(&names);
}

/* Tries as bounds the extents of the sizes that passed. */
static bool fits_bound(Rule *rule, const SizesTried *sizes) {
    for (size_t i = 0; i < sizes->passed_count; i++) {
        for (int axis = 0; axis < sizes->passed[i].rank; axis++) {
            rule->number = sizes->passed[i].extent[axis];
            if (fits(rule, sizes) && (rule->axes >> axis & 1))
                return true;
        }
    }
    return false;
}

static bool fits_multiple(Rule *rule, const SizesTried *sizes) {
    for (rule->number = LARGEST_MULTIPLE; rule->number > 1 && sizes->passed_count > 1; rule->number /= 2)
        if (fits(rule, sizes))
            return true;
    return false;
}

static int compare_shapes(const void *a, const void *b) {
    uint64_t first = shape_elements(*(const Shape *)a), second = shape_elements(*(const Shape *)b);
    return (first > second) - (first < second);
}

static void list_sizes(Text *text, const char *opening, Shape shapes[], size_t count) {
    qsort(shapes, count, sizeof *shapes, compare_shapes);
    for (size_t i = 0; i < count && i < SIZES_NAMED; i++)
        text_append(text, "%s%s", i ? ", " : opening, label_shape(shapes[i]).text);
    text_append(text, "%s", count > SIZES_NAMED ? " and more" : "");
}

static void describe_rule(Text *text, const SizesTried *sizes) {
    Rule multiple = {is_no_multiple}, above = {is_above}, below = {is_below}, power = {is_no_power_of_two};
    if (fits_multiple(&multiple, sizes)) {
        name_axes(text, sizes, multiple.axes);
        text_append(text, "not a multiple of %" PRIu64, multiple.number);
        if (multiple.number > 2 && fits(&(Rule){is_no_multiple, multiple.number / 2}, sizes))
            text_append(text, " (or of a smaller power of two)");
    } else if (sizes->passed_count > 1 && fits(&(Rule){differs_from_first}, sizes)) {
        text_append(text, ": only those whose extents are not equal");
    } else if (fits_bound(&above, sizes)) {
        name_axes(text, sizes, above.axes);
        text_append(text, "above %" PRIu64, above.number);
    } else if (fits_bound(&below, sizes)) {
        name_axes(text, sizes, below.axes);
        text_append(text, "below %" PRIu64, below.number);
    } else if (sizes->passed_count > 2 && fits(&power, sizes)) {
        name_axes(text, sizes, power.axes);
        text_append(text, "not a power of two");
    } else if (sizes->failed_count < sizes->passed_count) {
        list_sizes(text, ": ", sizes->failed, sizes->failed_count);
    } else {
        list_sizes(text, ", and passes at ", sizes->passed, sizes->passed_count);
    }
}

void failing_sizes_finish(SizesTried *sizes, Text *text) {
    size_t failed = sizes->failed_count, all = failed + sizes->passed_count;
    if (failed > 1 && failed == all) {
        text_append(text, "fails at all %zu sizes", all);
    } else if (failed && failed < all) {
        text_append(text, "fails at %zu of %zu sizes", failed, all);
        describe_rule(text, sizes);
    }
    free(sizes->passed);
    free(sizes->failed);
    *sizes = (SizesTried){sizes->workload};
}
