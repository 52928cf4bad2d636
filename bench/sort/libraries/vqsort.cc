/* The only C++ that a build without CUDA has. */
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>

extern "C" {
#include "bench/sort/libraries/vqsort.h"
}

/* Zen 4 runs AVX-512's compressing store in microcode. A Highway with no target for Zen 4 uses it all the
 * same, and sorts seven times as slowly as with AVX2, which would flatter our sort. */
static hwy::Sorter fastest_sorter() {
#if HWY_ARCH_X86 && !defined(HWY_AVX3_ZEN4)
    if (__builtin_cpu_is("amdfam19h"))
        hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
#endif
    return hwy::Sorter();
}

/* vqsort has no place for NaNs, and in Highway 1.0.3 it misorders floats that lie close together. So it sorts
 * floats' bits as signed integers, which leaves the negative ones first, but in falling order. */
template <typename Key>
static void sort_as(const hwy::Sorter &sorter, void *data, size_t count, bool is_float) {
    Key *keys = static_cast<Key *>(data);
    sorter(keys, count, hwy::SortAscending());
    if (is_float)
        std::reverse(keys, std::lower_bound(keys, keys + count, Key{0}));
}

void vqsort_sort(Type type, void *keys, size_t count) {
    thread_local const hwy::Sorter sorter = fastest_sorter();
    auto sort = type == TYPE_U32       ? sort_as<uint32_t>
                : type == TYPE_U64     ? sort_as<uint64_t>
                : type_size(type) == 4 ? sort_as<int32_t>
                                       : sort_as<int64_t>;
    sort(sorter, keys, count, type_is_float(type));
}
