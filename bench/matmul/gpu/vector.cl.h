/* Vectors of 16 bytes, for the kernels of plain multiply-adds. */
#include "bench/matmul/gpu/element.cl.h"

#if TYPE == F64
typedef double2 Vector;
#define UNPACK(to, from) ((to)[0] = (from).x, (to)[1] = (from).y)
#define PACK(from) MAKE(double2)((from)[0], (from)[1])
#else
typedef float4 Vector;
#define UNPACK(to, from) ((to)[0] = (from).x, (to)[1] = (from).y, (to)[2] = (from).z, (to)[3] = (from).w)
/* Adding 0 copies each sum. Storing the sums themselves would tie them to registers in the banks of the
 * values that they are multiplied with. */
#define PACK(from) MAKE(float4)((from)[0] + 0, (from)[1] + 0, (from)[2] + 0, (from)[3] + 0)
#endif

enum { LANES = sizeof(Vector) / sizeof(Real) };

/* Stores those of LANES `sums` that lie inside C. LANES divides `column`. */
DEVICE void store_vector(GLOBAL Real *c, u64 m, u64 n, u64 row, u64 column, const Real *sums) {
    if (row >= m || column >= n)
        return;
    if (n % LANES == 0) {
        *(GLOBAL Vector *)(c + row * n + column) = PACK(sums);
        return;
    }
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        if (column + lane < n)
            c[row * n + column + lane] = sums[lane];
}
