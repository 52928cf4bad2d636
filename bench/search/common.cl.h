/* What the search's kernels share. All end in the same fold. */

typedef uint4 Input;
typedef struct {
    u64 count, first;
} Partial;
typedef Partial Result;

DEVICE Partial partial_none(void) {
    Partial none = {0, ~(u64)0};
    return none;
}

DEVICE Partial partial_join(Partial a, Partial b) {
    a.count += b.count;
    a.first = b.first < a.first ? b.first : a.first;
    return a;
}

DEVICE Result partial_result(Partial total, u64 count) {
    return total;
}

#include "bench/fold.cl.h"

typedef struct {
    const GLOBAL u8 *text, *pattern;
    u64 positions; /* at which a match could start */
    u32 length;
} Search;

/* The second input opens with this, as search.h has it. The pattern's bytes follow. */
typedef struct {
    u32 length;
    u16 window, sieve[3];
} Pattern;

DEVICE Search search_of(const GLOBAL Input *input, const GLOBAL Input *second_input, u64 count) {
    u32 length = ((const GLOBAL Pattern *)second_input)->length;
    Search search = {(const GLOBAL u8 *)input, (const GLOBAL u8 *)second_input + sizeof(Pattern),
                     count < length ? 0 : count - length + 1, length};
    return search;
}

DEVICE Partial add_match(Partial mine, u64 at) {
    Partial one = {1, at};
    return partial_join(mine, one);
}

/* An `at` that has wrapped below 0 is past the positions too. */
DEVICE Partial try_position(Partial mine, Search search, u64 at) {
    if (at >= search.positions)
        return mine;
    NO_UNROLL
    for (u32 i = 0; i < search.length; i++)
        if (search.text[at + i] != search.pattern[i])
            return mine;
    return add_match(mine, at);
}
