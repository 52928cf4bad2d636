/* A and B are stored as Elements, and multiplied as Reals. */

#if TYPE == F64
typedef f64 Real;
#else
typedef f32 Real;
#endif

#if TYPE == BF16 /* CUDA alone */
typedef u16 Element;
#define WIDEN(element) __uint_as_float((u32)(element) << 16)
#elif TYPE == F16 /* likewise */
typedef u16 Element;
DEVICE f32 WIDEN(Element element) {
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(element));
    return value;
}
#else
typedef Real Element;
#define WIDEN(element) (element)
#endif
