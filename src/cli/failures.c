#include "src/cli/failures.h"

#include "base/memory.h"
#include "base/process.h"
#include "base/terminal.h"
#include "bench/user/user.h"
#include "src/cli/select.h"
#include "src/measure/failing_sizes.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

enum { REPORTS_SHOWN = 10 };
/* A pattern in the wrong elements needs more than a warp's width to show in. */
enum { TELLING_EXTENT = 33 };

typedef struct Tried {
    const Group *group;
    const Case *one;
    Status status;
    char *reason; /* of a failure */
} Tried;

void failures_add(Failures *failures, const Group *group, const Case *one, const Error *failure) {
    Status status = rows_status(failure);
    if (status != STATUS_SKIPPED)
        *MEMORY_APPEND(failures->tried, failures->count) =
            (Tried){group, one, status, status == STATUS_OK ? NULL : memory_copy_string(failure->text)};
}

static uint64_t size_of(const Tried *tried) {
    return shape_elements(tried->group->problem.shape);
}

static bool is_telling(const Tried *tried) {
    Shape shape = tried->group->problem.shape;
    bool is_wide = true;
    for (int axis = 0; axis < shape.rank; axis++)
        is_wide &= shape.extent[axis] >= TELLING_EXTENT;
    return is_wide;
}

static bool fail_alike(const Tried *a, const Tried *b) {
    return a->one->variant == b->one->variant && a->status == b->status;
}

static bool differ_only_in_size(const Tried *a, const Tried *b) {
    return cases_alike(a->one, b->one) && problems_alike(&a->group->problem, &b->group->problem);
}

static void print_larger(const Failures *failures, const Tried *smallest) {
    const Tried *larger = NULL;
    for (const Tried *tried = failures->tried; tried < failures->tried + failures->count; tried++)
        if (fail_alike(tried, smallest) && differ_only_in_size(tried, smallest) && is_telling(tried) &&
            (!larger || size_of(tried) < size_of(larger)))
            larger = tried;
    if (larger && strcmp(larger->reason, smallest->reason) != 0)
        terminal_print(6, "  at size %s: %s", label_shape(larger->group->problem.shape).text, larger->reason);
}

static void print_extent(const Failures *failures, const Tried *smallest) {
    SizesTried sizes = {smallest->group->problem.workload};
    size_t others = 0, others_failed = 0;
    for (const Tried *tried = failures->tried; tried < failures->tried + failures->count; tried++) {
        if (differ_only_in_size(tried, smallest)) {
            failing_sizes_add(&sizes, tried->group->problem.shape, tried->status != STATUS_OK);
        } else if (tried->one->variant == smallest->one->variant) {
            others++;
            others_failed += tried->status != STATUS_OK;
        }
    }
    Text text = {0};
    failing_sizes_finish(&sizes, &text);
    if (others)
        text_append(&text, "%swith other settings, %zu of %zu case%s %s", text.length ? "; " : "",
                    others_failed, others, plural(others), others_failed == 1 ? "fails" : "fail");
    if (text.length)
        terminal_print(6, "  %s", text.data);
    text_free(&text);
}

static void print_report(const Failures *failures, const Tried *first) {
    const Tried *smallest = first;
    for (const Tried *tried = first; tried < failures->tried + failures->count; tried++)
        smallest = fail_alike(tried, first) && size_of(tried) < size_of(smallest) ? tried : smallest;
    const Variant *variant = first->one->variant;
    const char *defines = variant->user ? variant->user->defines : "";
    terminal_print(6, "%s: %s%s%s at size %s: %s", first->status == STATUS_WRONG ? "WRONG" : "ERROR",
                   variant->name, *defines ? " with " : "", defines,
                   label_shape(smallest->group->problem.shape).text, smallest->reason);
    print_larger(failures, smallest);
    print_extent(failures, smallest);
    Text command = {0};
    select_describe(&command, smallest->group, smallest->one);
    printf("  gpubench verify %s\n", command.data);
    text_free(&command);
}

void failures_print(Failures *failures) {
    const Tried *shown[REPORTS_SHOWN];
    size_t count = 0, unshown = 0;
    for (const Tried *tried = failures->tried; tried < failures->tried + failures->count; tried++) {
        bool is_new = tried->status != STATUS_OK;
        for (size_t i = 0; i < count; i++)
            is_new &= !fail_alike(tried, shown[i]);
        if (is_new && count < REPORTS_SHOWN)
            print_report(failures, shown[count++] = tried);
        else
            unshown += is_new;
    }
    if (unshown)
        printf("and %zu %s failed\n", unshown,
               unshown == 1 ? "case of another variant" : "cases of other variants");
    for (size_t i = 0; i < failures->count; i++)
        free(failures->tried[i].reason);
    free(failures->tried);
    *failures = (Failures){0};
}

void suspects_add(Suspects *suspects, const Group *group, const Case *one, const Row *row) {
    if (row->status != STATUS_WRONG || !(one->variant->flags & VARIANT_USER) || group->problem.source ||
        group->ranks || suspects->count == COUNT_OF(suspects->items))
        return;
    for (size_t i = 0; i < suspects->count; i++)
        if (strcmp(suspects->items[i].one->variant->name, one->variant->name) == 0)
            return;
    suspects->items[suspects->count].group = group;
    suspects->items[suspects->count++].one = one;
}

static void examine(const Group *group, const Case *one, const Arguments *arguments) {
    Group small = *group;
    small.problem.shape = (Shape){1, {1}};
    Case untimed = *one;
    untimed.cold = group_is_cold(group); /* `verify` takes no --cache */
    Text command = {0};
    text_append(&command, "/proc/%d/exe verify ", (int)getpid());
    select_describe(&command, &small, &untimed);
    text_append(&command, " --size=%s --seed=%llu", failing_sizes_to_try(&group->problem),
                (unsigned long long)group->problem.seed);
    double timeout_ns = 0;
    arguments_seconds(arguments, "timeout", &timeout_ns, &(Error){0});
    if (timeout_ns > 0)
        text_append(&command, " --timeout=%g", timeout_ns / 1e9);
    /* select_describe quotes for a shell. This only takes the quotes off again. */
    wordexp_t words;
    if (wordexp(command.data, &words, WRDE_NOCMD) == 0) {
        printf("\n%s was wrong, so it is checked again at small sizes:\n", one->variant->name);
        fflush(stdout);
        ProcessResult result;
        process_run((const char *const *)words.we_wordv, "", &result, &(Error){0});
        fputs(text_string(result.output.length ? &result.output : &result.errors), stdout);
        process_result_free(&result);
        wordfree(&words);
    }
    text_free(&command);
}

void suspects_examine(const Suspects *suspects, const Arguments *arguments) {
    for (size_t i = 0; i < suspects->count; i++)
        examine(suspects->items[i].group, suspects->items[i].one, arguments);
}
