#include "base/type.h"

#include <string.h>

static const struct {
    const char *name, *macro;
    size_t size;
    bool is_float;
} types[TYPE_COUNT] = {
    [TYPE_NONE] = {"", "", 0, false},        [TYPE_I32] = {"i32", "I32", 4, false},
    [TYPE_I64] = {"i64", "I64", 8, false},   [TYPE_U32] = {"u32", "U32", 4, false},
    [TYPE_U64] = {"u64", "U64", 8, false},   [TYPE_F32] = {"f32", "F32", 4, true},
    [TYPE_F64] = {"f64", "F64", 8, true},    [TYPE_TF32] = {"tf32", "TF32", 4, true},
    [TYPE_BF16] = {"bf16", "BF16", 2, true}, [TYPE_BYTE] = {"u8", "U8", 1, false},
    [TYPE_F16] = {"f16", "F16", 2, true},    [TYPE_E4M3] = {"e4m3", "E4M3", 1, true},
    [TYPE_I8] = {"i8", "I8", 1, false},
};

const char *type_name(Type type) {
    return types[type].name;
}

const char *type_macro(Type type) {
    return types[type].macro;
}

size_t type_size(Type type) {
    return types[type].size;
}

bool type_is_float(Type type) {
    return types[type].is_float;
}

Type type_from_name(const char *name) {
    for (Type type = TYPE_I32; type < TYPE_COUNT; type++)
        if (strcmp(types[type].name, name) == 0)
            return type;
    return TYPE_NONE;
}
