/* The sizes at which a user's workload is run, swept and verified. None is larger than its default, so the
 * user's choice of that also bounds the time that the reference takes. */
#include "bench/user/description.h"

#include <inttypes.h>

/* Just under, at and just over a warp, a block and a tile, with extents that differ. */
static const Shape AWKWARD[] = {
    {1, {1}},          {1, {2}},
    {1, {3}},          {1, {31}},
    {1, {33}},         {1, {256}},
    {1, {257}},        {1, {1023}},
    {1, {1025}},       {1, {4096}},
    {1, {8193}},       {1, {65537}},
    {1, {1000003}},    {2, {1, 1}},
    {2, {1, 35}},      {2, {35, 1}},
    {2, {2, 3}},       {2, {32, 32}},
    {2, {31, 67}},     {2, {67, 33}},
    {2, {64, 128}},    {2, {132, 68}},
    {2, {257, 255}},   {2, {1000, 1003}},
    {3, {1, 1, 1}},    {3, {1, 2, 35}},
    {3, {35, 1, 2}},   {3, {2, 35, 1}},
    {3, {3, 5, 7}},    {3, {16, 16, 16}},
    {3, {17, 33, 15}}, {3, {32, 64, 32}},
    {3, {67, 31, 65}}, {3, {129, 100, 127}},
};

enum { MOST_BRIEF_ELEMENTS = 70000, MOST_QUICK_ELEMENTS = 9000 };

static const char *keep(Words *texts, const char *text) {
    size_t index = words_intern(texts, text);
    return texts->items[index];
}

static const char *list_awkward(Shape usual, uint64_t most, Words *texts) {
    Text list = {0};
    for (size_t i = 0; i < COUNT_OF(AWKWARD); i++)
        if (AWKWARD[i].rank == usual.rank &&
            shape_elements(AWKWARD[i]) <= size_min(most, shape_elements(usual)))
            text_append_item(&list, ",", label_shape(AWKWARD[i]).text);
    if (shape_elements(usual) <= most) {
        Shape less = usual;
        for (int i = 0; i < less.rank; i++)
            less.extent[i] -= less.extent[i] > 1;
        text_append(&list, ",%s,%s", label_shape(less).text, label_shape(usual).text);
    }
    const char *kept = keep(texts, text_string(&list));
    text_free(&list);
    return kept;
}

Sizes description_sizes(const Description *description, bool is_gpu, bool is_brief, Words *texts) {
    static const uint64_t sweep_starts[] = {[1] = 1024, [2] = 32, [3] = 8};
    Shape usual = {description->size_count};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < usual.rank; i++) {
        usual.extent[i] = is_gpu ? description->sizes[i].on_gpus : description->sizes[i].on_cpus;
        least = size_min(least, usual.extent[i]);
    }
    /* A sweep gives every extent the same value. */
    uint64_t start = size_max(size_min(sweep_starts[usual.rank], least / 16), 1);
    Label sweep = label_printf("%s:%s", label_shape_short((Shape){1, {start}}).text,
                               label_shape_short((Shape){1, {least}}).text);
    return (Sizes){keep(texts, label_shape_short(usual).text), keep(texts, sweep.text),
                   list_awkward(usual, is_brief ? MOST_BRIEF_ELEMENTS : UINT64_MAX, texts),
                   list_awkward(usual, MOST_QUICK_ELEMENTS, texts)};
}
