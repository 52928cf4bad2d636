/* Hopper's barriers, clusters and tensor copies. An address of type u32 is in the block's shared memory. */
#pragma once

/* As in backends/device.h. */
struct alignas(64) TensorMap {
    u64 opaque[16];
};

DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

DEVICE void barrier_create(u32 barrier, u32 arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/* Arrives, and holds the phase open until copies have delivered `bytes`. */
DEVICE void barrier_expect(u32 barrier, u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

/* Arrives at this barrier's counterpart in block `rank` of the cluster. */
DEVICE void barrier_arrive(u32 barrier, u32 rank) {
    asm volatile("{\n.reg .b32 remote;\n"
                 "mapa.shared::cluster.u32 remote, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [remote];\n}" ::"r"(barrier),
                 "r"(rank)
                 : "memory");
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
