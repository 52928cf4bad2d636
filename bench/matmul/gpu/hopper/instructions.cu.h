/* Hopper's barriers and tensor copies. An address of type u32 is in the block's shared memory. */
#pragma once

#include "bench/blocks.cu.h"

/* As in backends/device.h. */
struct alignas(64) TensorMap {
    u64 opaque[16];
};

/* Neighbouring values, which one instruction loads or stores. */
template <typename Value, int LENGTH> struct alignas(LENGTH * sizeof(Value)) Run { Value of[LENGTH]; };

/* For some of a block's warps. BARRIER() is number 0. */
DEVICE void named_barrier(u32 number, u32 threads) {
    asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

/* Of 4 or 16 bytes. With pointers, NVRTC would work out every address in an instruction of its own. */
template <typename Value, bool IS_REMOTE = false> DEVICE Value shared_load(u32 address) {
    union {
        Value value;
        uint4 words;
    } both;
    auto &[x, y, z, w] = both.words;
    if (sizeof(Value) == 4)
        asm volatile("ld.shared.b32 %0, [%1];" : "=r"(x) : "r"(address));
    else if (IS_REMOTE)
        asm volatile("ld.shared::cluster.v4.b32 {%0,%1,%2,%3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address));
    else
        asm volatile("ld.shared.v4.b32 {%0,%1,%2,%3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address));
    return both.value;
}

template <typename Value> DEVICE void shared_store(u32 address, Value value) {
    union {
        Value value;
        uint4 words;
    } both = {value};
    auto &[x, y, z, w] = both.words;
    if (sizeof(Value) == 4)
        asm volatile("st.shared.b32 [%0], %1;" ::"r"(address), "r"(x));
    else
        asm volatile("st.shared.v4.b32 [%0], {%1,%2,%3,%4};" ::"r"(address), "r"(x), "r"(y), "r"(z), "r"(w));
}

DEVICE void barrier_create(u32 barrier, u32 arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/* Arrives, and holds the phase open until copies have delivered `bytes`. */
DEVICE void barrier_expect(u32 barrier, u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

DEVICE void barrier_arrive(u32 barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* At another block's barrier. */
DEVICE void barrier_arrive_remote(u32 barrier) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* Waits for the end of the phase of this parity. On a new barrier, phase 1 counts as over. */
DEVICE void barrier_wait(u32 barrier, u32 parity) {
    u32 over;
    do {
        asm volatile("{\n.reg .pred over;\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 over, [%1], %2;\n"
                     "selp.u32 %0, 1, 0, over;\n}"
                     : "=r"(over)
                     : "r"(barrier), "r"(parity)
                     : "memory");
    } while (!over);
}

/* Orders this thread's accesses to shared memory ahead of later tensor copies. */
DEVICE void fence_tensor_copies() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

DEVICE void map_prefetch(const TensorMap *map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

DEVICE void box_load(u32 to, const TensorMap *map, u32 x, u32 y, u32 plane, u32 barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
                 "l"(map), "r"(x), "r"(y), "r"(plane), "r"(barrier)
                 : "memory");
}

/* Delivers to the same address and barrier in each block of the cluster that has a bit in `blocks`. */
DEVICE void box_broadcast(u32 to, const TensorMap *map, u32 x, u32 y, u32 plane, u32 barrier, u16 blocks) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
        "l"(map), "r"(x), "r"(y), "r"(plane), "r"(barrier), "h"(blocks)
        : "memory");
}

DEVICE void box_store(const TensorMap *map, u32 x, u32 y, u32 plane, u32 from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(x), "r"(y), "r"(plane), "r"(from)
                 : "memory");
}

/* Waits until all but the last PENDING of this thread's stores have read their source. */
template <int PENDING> DEVICE void box_wait_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}
