/* The test of the tensor cores, by an instruction that every card from Turing on has. Each step's operands
 * come from the sums of the step before. */
// cuda: 75

#include "src/check/burn/block.cl.h"
#include "src/check/burn/units.cl.h"

KERNEL void unit_tensor(UNIT_PARAMETERS) {
    u32 hash = scramble(seed + THREAD_X) ^ BEGIN_BLOCK();
    __syncwarp();
    for (u32 step = 0; step < steps; step++) {
        f32 sums[4] = {};
        UNROLL
        for (u32 depth = 0; depth < TENSOR_DEPTH; depth++)
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
                         "{%0,%1,%2,%3};"
                         : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                         : "r"(tensor_operand(hash, 0, depth)), "r"(tensor_operand(hash, 1, depth)),
                           "r"(tensor_operand(hash, 2, depth)));
        UNROLL
        for (u32 i = 0; i < 4; i++)
            hash = tensor_fold(hash, sums[i]);
    }
    OWN_RESULT = hash;
}
