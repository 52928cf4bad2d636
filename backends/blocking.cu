/* Holds a stream while the host queues the work to be timed. The host releases it by raising flags[0] to
 * `ticket`. A profiler, CUDA_LAUNCH_BLOCKING=1 or code that synchronises keeps it from doing so; the kernel
 * then times out, and says so in flags[1]. */
DEVICE u64 now_ns() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

KERNEL void hold_stream(volatile u32 *flags, u32 ticket, u64 timeout_ns) {
    u64 start = now_ns();
    while (flags[0] != ticket) {
        if (now_ns() - start > timeout_ns) {
            flags[1] = ticket;
            return;
        }
    }
}
