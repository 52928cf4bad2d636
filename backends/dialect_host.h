/* Lets C include a .cl.h file of plain functions, as backends/dialect.h lets CUDA and OpenCL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
typedef float f32;

#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL
#define POPCOUNT(bits) __builtin_popcount(bits)
