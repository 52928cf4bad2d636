/* The element types that `--type` names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* TYPE_BYTE is for workloads over raw bytes. tf32 is stored as f32. */
typedef enum Type {
    TYPE_NONE,
    TYPE_I32,
    TYPE_I64,
    TYPE_U32,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    TYPE_TF32,
    TYPE_BF16,
    TYPE_F16,
    TYPE_E4M3,
    TYPE_I8,
    TYPE_BYTE,
    TYPE_COUNT
} Type;

const char *type_name(Type type);  /* "f32" */
const char *type_macro(Type type); /* "F32", for a kernel's defines */
size_t type_size(Type type);
bool type_is_float(Type type);
/* TYPE_NONE for an unknown name. */
Type type_from_name(const char *name);
