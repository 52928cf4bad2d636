/* Hopper's warp-group instruction, for a result of 64 x TILE_M. It names each of a thread's TILE_M / 2 sums,
 * so most of this file builds those lists. */
#pragma once

// clang-format off
#define NAMES_16 "%8,%9,%10,%11,%12,%13,%14,%15"
#define NAMES_32 NAMES_16 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define NAMES_48 NAMES_32 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define NAMES_64 NAMES_48 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define NAMES_80 NAMES_64 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define NAMES_96 NAMES_80 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define NAMES_112 NAMES_96 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define NAMES_128 NAMES_112 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define NAMES_144 NAMES_128 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define NAMES_160 NAMES_144 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define NAMES_176 NAMES_160 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define NAMES_192 NAMES_176 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define NAMES_208 NAMES_192 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define NAMES_224 NAMES_208 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define NAMES_240 NAMES_224 ",%120,%121,%122,%123,%124,%125,%126,%127"
#define NAMES_256 NAMES_240 ",%128,%129,%130,%131,%132,%133,%134,%135"

#define SUMS_16 EIGHT_SUMS(0)
#define SUMS_32 SUMS_16, EIGHT_SUMS(8)
#define SUMS_48 SUMS_32, EIGHT_SUMS(16)
#define SUMS_64 SUMS_48, EIGHT_SUMS(24)
#define SUMS_80 SUMS_64, EIGHT_SUMS(32)
#define SUMS_96 SUMS_80, EIGHT_SUMS(40)
#define SUMS_112 SUMS_96, EIGHT_SUMS(48)
#define SUMS_128 SUMS_112, EIGHT_SUMS(56)
#define SUMS_144 SUMS_128, EIGHT_SUMS(64)
#define SUMS_160 SUMS_144, EIGHT_SUMS(72)
#define SUMS_176 SUMS_160, EIGHT_SUMS(80)
#define SUMS_192 SUMS_176, EIGHT_SUMS(88)
#define SUMS_208 SUMS_192, EIGHT_SUMS(96)
#define SUMS_224 SUMS_208, EIGHT_SUMS(104)
#define SUMS_240 SUMS_224, EIGHT_SUMS(112)
#define SUMS_256 SUMS_240, EIGHT_SUMS(120)
// clang-format on

#if TYPE == I8
#define ONE_SUM(i) "+r"(d[i])
#else
#define ONE_SUM(i) "+f"(d[i])
#endif
#define FOUR_SUMS(i) ONE_SUM(i), ONE_SUM((i) + 1), ONE_SUM((i) + 2), ONE_SUM((i) + 3)
#define EIGHT_SUMS(i) FOUR_SUMS(i), FOUR_SUMS((i) + 4)

#define JOINED(first, second) first##second
#define LIST(kind, height) JOINED(kind, height)
#define QUOTED(text) #text
#define SHAPE(height) "m64n" QUOTED(height)

/* After the operands: whether to add to the sums, the operands' signs, and whether each is contiguous in M or
 * N instead of K. */
#define NAMED_SUMS " {" LIST(NAMES_, TILE_M) "}, "
#if TYPE == TF32
#define INSTRUCTION "k8.f32.tf32.tf32" NAMED_SUMS "{%0,%1,%2,%3}, %5, adds, 1, 1"
#elif TYPE == E4M3
#define INSTRUCTION "k32.f32.e4m3.e4m3" NAMED_SUMS "%4, %5, adds, 1, 1"
#elif TYPE == I8
#define INSTRUCTION "k32.s32.s8.s8" NAMED_SUMS "%4, %5, adds"
#elif TYPE == F16
#define INSTRUCTION "k16.f32.f16.f16" NAMED_SUMS "%4, %5, adds, 1, 1, 1, 0"
#else
#define INSTRUCTION "k16.f32.bf16.bf16" NAMED_SUMS "%4, %5, adds, 1, 1, 1, 0"
#endif

/* Describes swizzled rows of 64 or 128 bytes. */
DEVICE u64 describe(u32 address, u32 row_bytes) {
    u64 swizzle = row_bytes == 128 ? 1 : 2, eight_rows = 8 * row_bytes;
    return (address & 0x3ffff) >> 4 | 1 << 16 | eight_rows >> 4 << 32 | swizzle << 62;
}

/* Starts a product of 32 bytes along K. Its first operand is `held` in tf32, and else `first`. Unless it
 * `adds`, it replaces the sums. The eight operands ahead of the sums are marked as outputs only because
 * outputs are numbered first. */
DEVICE void start_product(Sum (&d)[TILE_M / 2], uint4 held, u64 first, u64 second, u32 adds) {
    u32 unused = 0;
    asm volatile("{\n.reg .pred adds;\nsetp.ne.u32 adds, %6, 0;\n"
                 "wgmma.mma_async.sync.aligned." SHAPE(TILE_M) INSTRUCTION ";\n}"
                 : "+r"(held.x), "+r"(held.y), "+r"(held.z), "+r"(held.w), "+l"(first), "+l"(second),
                   "+r"(adds), "+r"(unused), LIST(SUMS_, TILE_M)
                 :
                 : "memory");
}

/* Keeps the compiler from moving any use of the sums past this point. */
DEVICE void pin_sums(Sum (&d)[TILE_M / 2]) {
    asm volatile("" : LIST(SUMS_, TILE_M)::"memory");
}
