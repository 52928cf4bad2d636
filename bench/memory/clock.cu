/* A multiprocessor's clock rate now: its cycles between two ticks of the card's nanosecond timer. */

DEVICE u64 now_ns() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* The timer may step only once a microsecond, so both ends wait for a step. */
DEVICE u64 first_tick_after(u64 ns) {
    u64 now;
    while ((now = now_ns()) <= ns) {
    }
    return now;
}

KERNEL void measure_clock(f64 *gigahertz, u64 duration_ns) {
    u64 start = first_tick_after(now_ns());
    i64 cycles = clock64();
    u64 end = first_tick_after(start + duration_ns);
    *gigahertz = (f64)(clock64() - cycles) / (f64)(end - start);
}
