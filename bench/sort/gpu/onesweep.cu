/* CUDA's tuned sort: Onesweep, a stable radix sort that reads and writes each item once for each byte.
 *
 *     onesweep_count    counts every byte's digits in one reading of the keys
 *     onesweep_pass     a block orders one tile on chip, and learns where it goes from the tiles before it,
 *                       by decoupled look-back
 *
 * It departs from CUB's Onesweep in three ways. A warp ranks its keys by shared-memory atomics, and uses
 * ballots only where digits crowd. A status is a count plus an offset, with no flag bits, so one launch
 * serves any size. And a pass is skipped if all keys have the same digit there. Between passes, device memory
 * holds codes. */
#include "bench/sort/gpu/shapes.h"
#include "bench/sort/keys.cl.h"

enum {
    PASSES = KEY_BITS / BYTE_BITS,
    WARPS = THREADS / 32,
    TILE = THREADS * ITEMS,
    CROWD = 6,  /* lanes with one digit, from which ballots beat atomics */
    BATCH = 4,  /* rows whose atomics are in flight together; it divides ITEMS */
    WINDOW = 8, /* statuses that a look-back reads at once */
    COUNT_LOADS = 4,
};

/* A tile's status for a digit is 0 until it is known, then OWN plus its own count, then TOTAL plus the place
 * where the next tile's items go. It is one word, so it needs no fence. */
constexpr u32 OWN = 1, TOTAL = OWN + TILE + 1;

/* Each pass has a counter, from which a block draws a ticket. The low bits number the block's tile. The bits
 * from here up mark the passes that would change nothing, so that a block learns of those for free. */
constexpr u32 IDLE_SHIFT = 24;

struct BlockState {
    u32 counters[WARPS][BYTE_VALUES];
    u32 offsets[BYTE_VALUES]; /* from a slot in the tile to a place in the output */
    u32 warp_sums[BYTE_VALUES / 32];
    u32 ticket;
};

/* In the launch's shared memory. Without values it ends after the codes. */
struct Tile {
    Key codes[TILE];
    u32 values[TILE];
    u16 origins[TILE]; /* the slot that each item came from */
};

/* A warp holds ITEMS rows of 32 consecutive items, one in each lane. */
struct Held {
    Key codes[ITEMS];
    u32 values[ITEMS];
};

DEVICE u32 slot_of(u32 row) {
    return (THREAD_X / 32 * ITEMS + row) * 32 + THREAD_X % 32;
}

DEVICE u32 digit_of(Key code, u32 pass) {
    if (KEY_BITS == 32)
        return __byte_perm((u32)code, 0, 0x4440 + pass);
    return __byte_perm((u32)code, (u32)((u64)code >> 32), pass) % BYTE_VALUES;
}

/* The same in other words. A compiler that saw the likeness would keep every row's digit in a register from
 * counting to placing, and spill. */
DEVICE u32 digit_again(Key code, u32 pass) {
    return (u32)(code >> BYTE_BITS * pass) % BYTE_VALUES;
}

DEVICE void count_key(u32 *bins, u32 copies, Key key, KeyOrder order) {
    Key code = encode(key, order);
    UNROLL
    for (u32 pass = 0; pass < PASSES; pass++)
        atomicAdd(&bins[(pass * BYTE_VALUES + digit_of(code, pass)) * copies], 1);
}

/* Adds to `histograms`, marks the idle passes, and clears the first pass's statuses. Shared memory holds
 * `copies` interleaved sets of bins; with 32, no two lanes meet in a bank. */
KERNEL BOUNDS(ONESWEEP_COUNT_THREADS, 1) void onesweep_count(const Key *RESTRICT keys, u32 count,
                                                             KeyOrder order, u32 *histograms, u32 *tickets,
                                                             u32 *statuses, u32 tiles, u32 copies) {
    struct alignas(16) Vector {
        Key keys[16 / sizeof(Key)];
    };
    constexpr u32 width = sizeof(Vector) / sizeof(Key);
    SHARED_OPEN(u32, bins);
    u32 thread = BLOCK_X * THREADS_X + THREAD_X, threads = BLOCKS_X * THREADS_X, vectors = count / width;
    for (u32 i = THREAD_X; i < PASSES * BYTE_VALUES * copies; i += THREADS_X)
        bins[i] = 0;
    for (u32 i = thread; i < tiles * BYTE_VALUES; i += threads)
        statuses[i] = 0;
    BARRIER();

    u32 *mine = bins + (THREAD_X & (copies - 1));
    for (u32 first = thread; first < vectors; first += COUNT_LOADS * threads) {
        Vector loaded[COUNT_LOADS];
        UNROLL
        for (u32 i = 0; i < COUNT_LOADS; i++)
            loaded[i] = ((const Vector *)keys)[min(first + i * threads, vectors - 1)];
        UNROLL
        for (u32 i = 0; i < COUNT_LOADS * width; i++)
            if (first + i / width * threads < vectors)
                count_key(mine, copies, loaded[i / width].keys[i % width], order);
    }
    if (thread < count % width)
        count_key(mine, copies, keys[vectors * width + thread], order);
    BARRIER();

    for (u32 bin = THREAD_X; bin < PASSES * BYTE_VALUES; bin += THREADS_X) {
        u32 sum = 0;
        for (u32 copy = 0; copy < copies; copy++)
            sum += bins[bin * copies + ((copy + bin) & (copies - 1))];
        if (sum && atomicAdd(&histograms[bin], sum) + sum == count)
            for (u32 pass = 0; pass < PASSES; pass++)
                atomicOr(&tickets[pass], 1U << IDLE_SHIFT << bin / BYTE_VALUES);
    }
}

/* In thread d, the sum of `mine` over lower digits. A barrier must come before the next call. */
DEVICE u32 scan_digits(BlockState &state, u32 mine) {
    u32 sum = mine, lane = THREAD_X % 32;
    UNROLL
    for (u32 distance = 1; distance < 32; distance *= 2) {
        u32 other = __shfl_up_sync(~0U, sum, distance);
        sum += lane >= distance ? other : 0;
    }
    if (lane == 31 && THREAD_X < BYTE_VALUES)
        state.warp_sums[THREAD_X / 32] = sum;
    BARRIER();
    UNROLL
    for (u32 warp = 0; warp + 1 < BYTE_VALUES / 32; warp++)
        sum += warp < THREAD_X / 32 ? state.warp_sums[warp] : 0;
    return sum - mine;
}

/* Pads with the largest code, which a stable order leaves at the end. A `size` of ~0 needs no padding. */
DEVICE void load_tile(Held &held, const Key *keys, const u32 *values, u32 size, KeyOrder order) {
    UNROLL
    for (u32 row = 0; row < ITEMS; row++) {
        bool is_real = size == ~0U || slot_of(row) < size;
        held.codes[row] = is_real ? __ldg(keys + slot_of(0) + row * 32) : decode(LARGEST_KEY, order);
        held.values[row] = PAIRS && is_real ? __ldg(values + slot_of(0) + row * 32) : 0;
    }
    if (order.always) {
        UNROLL
        for (u32 row = 0; row < ITEMS; row++)
            held.codes[row] = encode(held.codes[row], order);
    }
}

/* Counts each warp's digits. Thread d gets the tile's count of digit d. */
DEVICE u32 count_tile(BlockState &state, const Held &held, u32 pass) {
    u32 *counters = state.counters[THREAD_X / 32], found = 0;
    UNROLL
    for (u32 i = 0; i < BYTE_VALUES; i += 32)
        counters[i + THREAD_X % 32] = 0;
    WARP_BARRIER();
    UNROLL
    for (u32 row = 0; row < ITEMS; row++)
        atomicAdd(&counters[digit_again(held.codes[row], pass)], 1);
    BARRIER();
    UNROLL
    for (u32 warp = 0; warp < WARPS; warp++)
        found += THREAD_X < BYTE_VALUES ? state.counters[warp][THREAD_X] : 0;
    return found;
}

/* Turns the counts into each warp's first slot for each digit. Thread d gets the tile's first for digit d. */
DEVICE u32 assign_slots(BlockState &state, u32 found) {
    u32 start = scan_digits(state, found), slot = start;
    if (THREAD_X < BYTE_VALUES) {
        UNROLL
        for (u32 warp = 0; warp < WARPS; warp++) {
            u32 counted = state.counters[warp][THREAD_X];
            state.counters[warp][THREAD_X] = slot;
            slot += counted;
        }
    }
    BARRIER();
    return start;
}

/* The lanes where `bit` is 0 if it is so here, else the others. In C++ this takes twice the instructions. */
DEVICE u32 lanes_alike(u32 bit) {
    u32 lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(bit));
    return lanes;
}

DEVICE u32 lower_lanes() {
    return (1U << THREAD_X % 32) - 1;
}

/* Takes a digit's next slots in the order of the lanes, which find their like by a ballot for each bit. */
DEVICE u32 take_slot_in_order(u32 *counters, u32 digit) {
    u32 peers = ~0U, lane = THREAD_X % 32, first = 0;
    UNROLL
    for (u32 bit = 1; bit < BYTE_VALUES; bit *= 2)
        peers &= lanes_alike(digit & bit);
    u32 leader = 31 - __clz(peers), rank = __popc(peers & lower_lanes());
    if (lane == leader)
        first = atomicAdd(&counters[digit], rank + 1);
    return __shfl_sync(~0U, first, leader) + rank;
}

/* How the lanes of a row get their slots. Atomics on one counter queue, and leave equal digits in whatever
 * order they are served. */
enum Ranking {
    BY_ATOMICS,
    BY_ATOMICS_BUT_ONE, /* the lanes with one common digit count themselves by a ballot instead */
    BY_BALLOTS,
};

template <Ranking ranking>
DEVICE void place_tile(Tile &tile, BlockState &state, const Held &held, u32 pass, u32 common = 0) {
    u32 *counters = state.counters[THREAD_X / 32], next_common = counters[common];
    UNROLL
    for (u32 first = 0; first < ITEMS; first += BATCH) {
        u32 slots[BATCH];
        UNROLL
        for (u32 i = 0; i < BATCH; i++) {
            u32 digit = digit_of(held.codes[first + i], pass);
            if (ranking == BY_ATOMICS_BUT_ONE) {
                u32 peers = __ballot_sync(~0U, digit == common);
                slots[i] = next_common + __popc(peers & lower_lanes());
                next_common += __popc(peers);
            }
            if (ranking == BY_BALLOTS)
                slots[i] = take_slot_in_order(counters, digit);
            else if (ranking == BY_ATOMICS || digit != common)
                slots[i] = atomicAdd(&counters[digit], 1);
            WARP_BARRIER();
        }
        UNROLL
        for (u32 i = 0; i < BATCH; i++) {
            tile.codes[slots[i]] = held.codes[first + i];
            if (PAIRS) {
                tile.values[slots[i]] = held.values[first + i];
                tile.origins[slots[i]] = slot_of(first + i);
            }
        }
    }
}

/* The lanes that have the same digit as the first of `lanes`, if they are a crowd. */
DEVICE u32 crowd_among(u32 lanes, u32 digit) {
    u32 alike = lanes & __ballot_sync(~0U, digit == __shfl_sync(~0U, digit, __ffs(lanes) - 1));
    return __popc(alike) >= CROWD ? alike : 0;
}

/* Chooses a ranking by two of the warp's rows. Three lanes of the first are asked for a common digit. Atomics
 * may be used only if the order is checked afterwards. */
DEVICE void place_fastest(Tile &tile, BlockState &state, const Held &held, u32 pass, bool is_checked) {
    u32 first = digit_of(held.codes[0], pass), middle = digit_of(held.codes[ITEMS / 2], pass), crowd = 0;
    UNROLL
    for (u32 lane = 0; lane < 3; lane++)
        crowd = crowd ? crowd : crowd_among(~0U << lane, first);
    if (is_checked && !crowd)
        return place_tile<BY_ATOMICS>(tile, state, held, pass);
    u32 common = __shfl_sync(~0U, first, __ffs(crowd) - 1);
    if (!is_checked || crowd_among(~crowd, first) ||
        crowd_among(__ballot_sync(~0U, middle != common), middle))
        place_tile<BY_BALLOTS>(tile, state, held, pass);
    else
        place_tile<BY_ATOMICS_BUT_ONE>(tile, state, held, pass, common);
}

/* As volatile accesses, but coherent only within the device, which is cheaper. */
DEVICE u32 status_read(const u32 *status) {
    u32 word;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(status));
    return word;
}

DEVICE void status_write(u32 *status, u32 word) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(status), "r"(word));
}

/* Decoupled look-back: where tile `number` puts its first item with this thread's digit. It adds earlier
 * tiles' own counts until it meets a total. Tile 0 only ever gives its total. */
DEVICE u32 look_back(const u32 *statuses, u32 number) {
    u32 place = 0, spins = 0;
    for (int nearest = number - 1;; nearest -= WINDOW) {
        u32 seen[WINDOW];
        UNROLL
        for (int i = 0; i < WINDOW; i++)
            seen[i] = status_read(&statuses[max(nearest - i, 0) * BYTE_VALUES]);
        UNROLL
        for (int i = 0; i < WINDOW; i++) {
            while (seen[i] == 0) {
                if (++spins > 1 << 22)
                    __trap();
                seen[i] = status_read(&statuses[(nearest - i) * BYTE_VALUES]);
            }
            if (seen[i] >= TOTAL)
                return place + (seen[i] - TOTAL);
            place += seen[i] - OWN;
        }
    }
}

/* Whether the item in `slot` should have come before its predecessor. Keys alone need only be in order by
 * their bytes so far, as the input was by those before. */
DEVICE bool is_misplaced(const Tile &tile, u32 slot, u32 pass) {
    u32 before = slot - 1, unsorted_bits = KEY_BITS - BYTE_BITS * (pass + 1);
    if (PAIRS)
        return (digit_of(tile.codes[slot], pass) == digit_of(tile.codes[before], pass)) &
               (tile.origins[slot] < tile.origins[before]);
    return (tile.codes[slot] << unsorted_bits) < (tile.codes[before] << unsorted_bits);
}

DEVICE void write_slot(const Tile &tile, const BlockState &state, Key *RESTRICT keys, u32 *RESTRICT values,
                       u32 slot, u32 pass, KeyOrder order) {
    u32 place = state.offsets[digit_of(tile.codes[slot], pass)] + slot;
    keys[place] = decode(tile.codes[slot], order);
    if (PAIRS)
        values[place] = tile.values[slot];
}

DEVICE void write_part(const Tile &tile, const BlockState &state, Key *keys, u32 *values, u32 size, u32 pass,
                       KeyOrder order) {
    for (u32 slot = THREAD_X; slot < size; slot += THREADS)
        write_slot(tile, state, keys, values, slot, pass, order);
}

/* Tells whether any of this thread's items was misplaced. */
DEVICE bool write_whole(const Tile &tile, const BlockState &state, Key *keys, u32 *values, u32 pass,
                        KeyOrder order) {
    bool misplaced = false;
    UNROLL
    for (u32 row = 0; row < ITEMS; row++) {
        u32 slot = row * THREADS + THREAD_X;
        misplaced |= (row > 0 || slot > 0) && is_misplaced(tile, slot, pass);
        write_slot(tile, state, keys, values, slot, pass, order);
    }
    return misplaced;
}

/* Where a pass reads and writes. The first that is not idle reads the input and encodes it. The last writes
 * the output and decodes it, and those before it alternate between the spare and the output. */
struct Route {
    bool is_idle, is_first, is_last, ends_in_output;
    u32 done; /* passes before it that were not idle */
};

DEVICE Route route_of(u32 ticket, u32 pass) {
    u32 busy = ~(ticket >> IDLE_SHIFT) & ((1U << PASSES) - 1);
    busy = max(busy, 1U); /* equal keys must still be copied */
    u32 done = __popc(busy & ((1U << pass) - 1)), left = __popc(busy >> pass >> 1);
    return {!(busy >> pass & 1), done == 0, left == 0, left % 2 == 0, done};
}

template <typename T> DEVICE const T *source(Route route, const T *input, const T *output, const T *spare) {
    return route.is_first ? input : route.ends_in_output ? spare : output;
}

/* Orders a whole tile with care, and writes it over what its first attempt wrote. */
static __device__ __noinline__ void redo_tile(Tile &tile, BlockState &state, const Key *keys,
                                              const u32 *values, Key *keys_out, u32 *values_out, u32 pass,
                                              KeyOrder order_in, KeyOrder order_out) {
    Held held;
    load_tile(held, keys, values, ~0U, order_in);
    assign_slots(state, count_tile(state, held, pass));
    place_tile<BY_BALLOTS>(tile, state, held, pass);
    BARRIER();
    write_part(tile, state, keys_out, values_out, TILE, pass, order_out);
}

/* Tiles are numbered in the order that their blocks start, so a block waits only for running ones. Each
 * clears its statuses for the next pass. For the next sort, tile 0 clears the histogram and the last tile the
 * ticket counter.
 *
 * A row's slots come from one atomic, at a fraction of the ballots' cost. That is stable if lanes are served
 * in order, which CUDA does not promise: so the tile is checked as it is written, and done again if need be.
 * No card is known to need that, so `verify` has tile `forced_redo` done again regardless. */
KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void onesweep_pass(const Key *input_keys, const u32 *input_values,
                                                         Key *output_keys, u32 *output_values,
                                                         Key *spare_keys, u32 *spare_values, u32 count,
                                                         KeyOrder order, u32 pass, u32 *histograms,
                                                         u32 *tickets, u32 *both_statuses, u32 forced_redo) {
    SHARED BlockState state;
    SHARED_OPEN(Tile, tile);
    AWAIT_EARLIER_KERNEL();
    if (THREAD_X == 0) {
        state.ticket = atomicAdd(&tickets[pass], 1);
        if (state.ticket % (1U << IDLE_SHIFT) == BLOCKS_X - 1)
            tickets[pass] = 0;
    }
    BARRIER();
    u32 number = state.ticket % (1U << IDLE_SHIFT), first = number * TILE;
    u32 size = min(count - first, (u32)TILE), place = 0;
    bool has_digit = THREADS == BYTE_VALUES || THREAD_X < BYTE_VALUES;
    if (number == 0)
        place = scan_digits(state, has_digit ? atomicExch(&histograms[pass * BYTE_VALUES + THREAD_X], 0) : 0);
    Route route = route_of(state.ticket, pass);
    if (route.is_idle)
        return;
    const Key *keys = source(route, input_keys, output_keys, spare_keys) + first;
    const u32 *values = source(route, input_values, output_values, spare_values) + first;
    KeyOrder order_in = route.is_first ? order : KeyOrder{};
    Held held;
    if (size == TILE)
        load_tile(held, keys, values, ~0U, order_in);
    else
        load_tile(held, keys, values, size, order_in);

    u32 found = count_tile(state, held, pass), entry = number * BYTE_VALUES + THREAD_X;
    u32 *statuses = both_statuses + route.done % 2 * BLOCKS_X * BYTE_VALUES;
    if (has_digit) {
        status_write(&statuses[entry], number == 0 ? TOTAL + place + found : OWN + found);
        both_statuses[(1 - route.done % 2) * BLOCKS_X * BYTE_VALUES + entry] = 0;
    }
    u32 start = assign_slots(state, found);
    place_fastest(*tile, state, held, pass, size == TILE);
    if (has_digit && number > 0) {
        place = look_back(statuses + THREAD_X, number);
        status_write(&statuses[entry], TOTAL + place + found);
    }
    if (has_digit)
        state.offsets[THREAD_X] = place - start;
    BARRIER();

    Key *keys_out = route.ends_in_output ? output_keys : spare_keys;
    u32 *values_out = route.ends_in_output ? output_values : spare_values;
    KeyOrder order_out = route.is_last ? order : KeyOrder{};
    if (size < TILE) {
        write_part(*tile, state, keys_out, values_out, size, pass, order_out);
        return;
    }
    bool misplaced = order_out.always ? write_whole(*tile, state, keys_out, values_out, pass, order_out)
                                      : write_whole(*tile, state, keys_out, values_out, pass, KeyOrder{});
    if (__syncthreads_or(misplaced || number == forced_redo))
        redo_tile(*tile, state, keys, values, keys_out, values_out, pass, order_in, order_out);
}
