/* How CUDA blocks hand work to each other: through a counter in device memory, or from Hopper on through the
 * shared memory of a cluster. An address of type u32 is in shared memory. */
#pragma once

/* Whoever sees the new count also sees what this block wrote before its last barrier. */
DEVICE void counter_raise(u32 *counter) {
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

DEVICE void counter_await(const u32 *counter, u32 least) {
    for (u32 seen = 0; seen < least;)
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
}

DEVICE u32 cluster_rank() {
    u32 rank;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

/* The two halves of a barrier that orders no loads or stores. */
DEVICE void cluster_arrive() {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

DEVICE void cluster_wait() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

DEVICE void cluster_barrier_unordered() {
    cluster_arrive();
    cluster_wait();
}

/* Afterwards the other blocks see this one's shared memory. CUDA 12.8 added a fence for that alone. */
DEVICE void cluster_barrier() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
#else
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
#endif
    cluster_barrier_unordered();
}

/* Afterwards the other blocks see what this one stored in their shared memory. */
DEVICE void cluster_barrier_after_stores() {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
    cluster_wait();
}

/* The same place in the shared memory of block `rank` of the cluster. */
DEVICE u32 cluster_address(u32 own, u32 rank) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(own) : "r"(rank));
    return own;
}

DEVICE void cluster_store(u32 address, f32 x, f32 y) {
    asm volatile("st.shared::cluster.v2.f32 [%0], {%1,%2};" ::"r"(address), "f"(x), "f"(y));
}

DEVICE void cluster_store(u32 address, f64 x, f64 y) {
    asm volatile("st.shared::cluster.v2.f64 [%0], {%1,%2};" ::"r"(address), "d"(x), "d"(y));
}
