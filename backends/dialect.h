/* What lets one kernel text compile as CUDA C++ and as OpenCL C 1.2. The build puts it ahead of every kernel
 * file. Portable kernels use no templates, vector operators or swizzles, and assume neither 32-wide lockstep
 * nor progress between blocks. */
#pragma once

/* Values of TYPE in a kernel's defines. */
#define I32 1
#define I64 2
#define U32 3
#define U64 4
#define F32 5
#define F64 6
#define TF32 7
#define BF16 8
#define F16 9
#define E4M3 10
#define I8 11

typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef float f32;

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#ifdef __CUDACC__

#define IS_CUDA 1
#define HAS_FP64 1
typedef long long i64;
typedef unsigned long long u64;
typedef double f64;

/* OpenCL C has these, and NVRTC has no <math.h>. */
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)

#define KERNEL extern "C" __global__
#define DEVICE static __device__ __forceinline__
/* After KERNEL: the exact block size, and how many blocks should fit on a multiprocessor. */
#define BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#define GLOBAL            /* marks a pointer to device memory */
#define LOCAL             /* marks a pointer to the block's shared memory */
#define SHARED __shared__ /* declares shared memory, at the top of a kernel */
#define RESTRICT __restrict__

/* Shared memory sized by the launch. The first goes after the last parameter, the second opens the body. */
#define SHARED_PARAMETER(type, name)
#define SHARED_OPEN(type, name)                                                                              \
    extern __shared__ __align__(16) u8 launch_shared[];                                                      \
    type *name = (type *)launch_shared

#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define BLOCK_Z blockIdx.z
#define THREADS_X blockDim.x
#define THREADS_Y blockDim.y
#define BLOCKS_X gridDim.x
#define BLOCKS_Y gridDim.y

#define BARRIER() __syncthreads()
/* Also orders the block's accesses to device memory. */
#define DEVICE_MEMORY_BARRIER() __syncthreads()
/* Code under `if (IN_FIRST_WARP)` may order its first 32 threads with WARP_BARRIER. OpenCL has no warps, so
 * there the whole block takes part. */
#define IN_FIRST_WARP (threadIdx.x < 32)
#define WARP_BARRIER() __syncwarp()
/* For a launch that starts early (device.h). Pointers to what it waits for must not be RESTRICT, or their
 * loads may move ahead of it. */
#if __CUDA_ARCH__ >= 900
#define AWAIT_EARLIER_KERNEL() asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define AWAIT_EARLIER_KERNEL()
#endif

#define ATOMIC_ADD(pointer, value) atomicAdd(pointer, value)
#define ATOMIC_MIN(pointer, value) atomicMin(pointer, value)
#define POPCOUNT(bits) __popc(bits)
#define MAKE(vector) make_##vector /* MAKE(float2)(x, y) */

#else

#define IS_CUDA 0
typedef long i64;
typedef ulong u64;
#if HAS_FP64 /* the backend defines it */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif

#define KERNEL __kernel
#ifdef __NO_INLINE__ /* Oclgrind cannot run all that its inliner emits */
#define DEVICE static
#else
#define DEVICE static inline __attribute__((always_inline))
#endif
#define BOUNDS(threads, blocks) __attribute__((reqd_work_group_size(threads, 1, 1)))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define RESTRICT restrict

#define SHARED_PARAMETER(type, name) , __local type *name
#define SHARED_OPEN(type, name)

#define THREAD_X ((u32)get_local_id(0))
#define THREAD_Y ((u32)get_local_id(1))
#define BLOCK_X ((u32)get_group_id(0))
#define BLOCK_Y ((u32)get_group_id(1))
#define BLOCK_Z ((u32)get_group_id(2))
#define THREADS_X ((u32)get_local_size(0))
#define THREADS_Y ((u32)get_local_size(1))
#define BLOCKS_X ((u32)get_num_groups(0))
#define BLOCKS_Y ((u32)get_num_groups(1))

#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define DEVICE_MEMORY_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define IN_FIRST_WARP 1
#define WARP_BARRIER() BARRIER()
#define AWAIT_EARLIER_KERNEL()

#define ATOMIC_ADD(pointer, value) atomic_add(pointer, value)
#define ATOMIC_MIN(pointer, value) atomic_min(pointer, value)
#define POPCOUNT(bits) popcount(bits)
#define MAKE(vector) (vector)

#endif
