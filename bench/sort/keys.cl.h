/* What the sort's kernels share. KEY_BITS is 32 or 64, and PAIRS tells whether keys have values; without
 * them, a kernel's pointers to values are never used. */

#if KEY_BITS == 32
typedef u32 Key;
typedef i32 SignedKey;
#else
typedef u64 Key;
typedef i64 SignedKey;
#endif

#define LARGEST_KEY (~(Key)0)

/* As in sort.h. Device memory holds plain keys; kernels compare and rank their codes. */
typedef struct KeyOrder {
    u32 always;
    i32 if_negative;
} KeyOrder;

DEVICE Key flips(Key key, KeyOrder order) {
    return (Key)((SignedKey)key >> (KEY_BITS - 1) & order.if_negative) | (Key)order.always << (KEY_BITS - 32);
}

DEVICE Key encode(Key key, KeyOrder order) {
    return key ^ flips(key, order);
}

DEVICE Key decode(Key code, KeyOrder order) {
    return code ^ flips(~code, order);
}

/* The parameters of a kernel that moves all items from one place to another. */
#define MOVE_PARAMETERS                                                                                      \
    const GLOBAL Key *RESTRICT keys, const GLOBAL u32 *RESTRICT values, GLOBAL Key *RESTRICT keys_out,       \
        GLOBAL u32 *RESTRICT values_out, u32 count, KeyOrder order
