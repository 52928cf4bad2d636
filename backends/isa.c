#include "backends/isa.h"

const char *isa_name(Isa isa) {
    static const char *const names[ISA_COUNT] = {"portable", "sse2", "avx2", "avx512",
                                                 "sm75",     "sm80", "sm90"};
    return names[isa];
}

Isa isa_of_capability(int capability) {
    return capability == 90 ? ISA_SM90 : capability >= 80 ? ISA_SM80 : ISA_SM75;
}

Isa isa_of_host(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return ISA_SSE2;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_PORTABLE;
#endif
}
