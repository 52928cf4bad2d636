/* Instruction sets. A variant that has several paths takes the best one at or below its case's level, so
 * lowering the level with `--isa` runs the fallbacks on any machine. */
#pragma once

/* CPUs span ISA_PORTABLE to ISA_AVX512 and CUDA cards the rest. OpenCL devices are ISA_PORTABLE. */
typedef enum Isa {
    ISA_PORTABLE,
    ISA_SSE2,
    ISA_AVX2,   /* with FMA, BMI2 and POPCNT */
    ISA_AVX512, /* F, BW, DQ and VL */
    ISA_SM75,
    ISA_SM80, /* tf32, bf16 and f64 tensor instructions, asynchronous copies */
    ISA_SM90, /* Hopper alone: wgmma exists on no other card */
    ISA_COUNT
} Isa;

const char *isa_name(Isa isa);
/* The best that this CPU and the operating system allow. */
Isa isa_of_host(void);
/* Of a CUDA card: 86 gives ISA_SM80. */
Isa isa_of_capability(int capability);
