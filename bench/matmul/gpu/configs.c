/* The configurations of `tuned` and `emulated`. Each kernel is compiled from the numbers in its row. Only mma
 * and wgmma can change their stages, and only wgmma its cluster. */
#include "bench/matmul/gpu/gpu.h"

enum { F32 = 1 << TYPE_F32, F64 = 1 << TYPE_F64, TF32 = 1 << TYPE_TF32 };
enum { HALF = 1 << TYPE_BF16 | 1 << TYPE_F16, E4M3 = 1 << TYPE_E4M3, I8 = 1 << TYPE_I8 };

// clang-format off
/* The families that run on OpenCL come first. */
static const Config tuned_configs[] = {
    /* family        types                    tile M, N, K   threads stages occupancy cluster */
    {&matmul_fma,    F32,                      32,  64,  16,   128,    2,      3,       1},
    {&matmul_fma,    F32,                      64, 128,  16,   128,    2,      3,       1},
    {&matmul_fma,    F32,                     256, 128,  16,   256,    2,      1,       1},
    {&matmul_fma,    F64,                      32,  64,  16,   128,    2,      2,       1},
    {&matmul_fma,    F64,                      64, 128,   8,   128,    2,      2,       1},

    {&matmul_narrow, F32 | TF32 | HALF,       128,   8,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32 | HALF,         8, 128,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32,              128,  16,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32,               32,  32,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32,               64,  32,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32,               64,  64,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32,               16, 128,  32,   128,    1,      4,       1},
    {&matmul_narrow, F32 | TF32 | HALF,        32, 128,  32,   128,    1,      4,       1},

    {&matmul_gemv,   F32 | F64 | TF32 | HALF,   4,   4, 512,   128,    0,      3,       1},

    {&matmul_mma,    HALF,                    128, 128,  32,   256,    3,      2,       1},
    {&matmul_mma,    HALF,                     64,  64,  64,   128,    3,      3,       1},
    {&matmul_mma,    HALF,                     32,  32,  64,   128,    3,      3,       1},
    {&matmul_mma,    TF32,                    128, 128,  16,   256,    3,      2,       1},
    {&matmul_mma,    TF32,                     64,  64,  32,   128,    3,      3,       1},
    {&matmul_mma,    F64,                     128, 128,  16,   256,    3,      1,       1},
    {&matmul_mma,    F64,                      64,  64,  16,   128,    3,      3,       1},
    {&matmul_mma,    TF32 | F64,               32,  32,  32,   128,    3,      3,       1},
    {&matmul_mma,    E4M3 | I8,               128, 128,  64,   256,    3,      2,       1},
    {&matmul_mma,    E4M3 | I8,                64,  64, 128,   128,    3,      3,       1},
    {&matmul_mma,    E4M3 | I8,                32,  32, 128,   128,    3,      3,       1},

    {&matmul_ffma,   F32,                     128,  64,  32,   256,    0,      2,       1},
    {&matmul_ffma,   F32,                     192, 128,  32,   384,    0,      1,       1},

    {&matmul_dmma,   F64,                     128,  32,  16,   256,    0,      2,       1},
    {&matmul_dmma,   F64,                     128,  64,  16,   256,    0,      2,       1},
    {&matmul_dmma,   F64,                     256,  64,  16,   384,    0,      1,       1},
    {&matmul_dmma,   F64,                     144, 128,  16,   384,    0,      1,       1},

    {&matmul_wgmma,  HALF,                    256,  64,  64,   256,    0,      1,       1},
    {&matmul_wgmma,  HALF,                    256, 128,  64,   384,    0,      1,       1},
    {&matmul_wgmma,  HALF,                    256, 128,  64,   384,    0,      1,       2},
    {&matmul_wgmma,  HALF,                    256, 128,  64,   384,    0,      1,       4, true},
    {&matmul_wgmma,  HALF,                    192, 192,  64,   512,    0,      1,       1},
    {&matmul_wgmma,  HALF,                    192, 192,  64,   512,    0,      1,       2, true},
    {&matmul_wgmma,  HALF,                    192, 192,  64,   512,    0,      1,       4, true},
    {&matmul_wgmma,  TF32,                    256,  64,  32,   256,    0,      1,       1},
    {&matmul_wgmma,  TF32,                    256, 128,  32,   384,    0,      1,       1},
    {&matmul_wgmma,  TF32,                    256, 128,  32,   384,    0,      1,       2},
    {&matmul_wgmma,  I8,                      256,  64, 128,   256,    0,      1,       1},
    {&matmul_wgmma,  I8,                      256, 128, 128,   384,    0,      1,       1},
    {&matmul_wgmma,  I8,                      256, 128, 128,   384,    0,      1,       2},
    {&matmul_wgmma,  E4M3,                    192,  64, 128,   256,    0,      1,       1},
    {&matmul_wgmma,  E4M3,                    192, 128, 128,   384,    0,      1,       1},
    {&matmul_wgmma,  E4M3,                    192, 128, 128,   384,    0,      1,       2},
};

/* The emulation holds each sum twice, as e4m3 does, so its tiles are never wide. */
static const Config emulated_configs[] = {
    {&matmul_mma,    F32,                     128, 128,  16,   256,    3,      1,       1},
    {&matmul_wgmma,  F32,                     128, 128,  32,   384,    0,      1,       1},
    {&matmul_wgmma,  F32,                     128, 128,  32,   384,    0,      1,       2},
};
// clang-format on

const ConfigTable matmul_tuned_table = {tuned_configs, COUNT_OF(tuned_configs), "tuned"};
const ConfigTable matmul_emulated_table = {emulated_configs, COUNT_OF(emulated_configs), "emulated"};

bool matmul_config_allows(const Config *config, const Problem *problem, const DeviceInfo *device, Isa isa) {
    const Family *family = config->family;
    if (!(config->types & 1U << problem->type) || (matmul_needs_tensor_cores(problem) && isa < ISA_SM80))
        return false;
    if (!matmul_card_has_type(device, problem->type) || isa < family->lowest_isa)
        return false;
    /* NVIDIA's OpenCL keeps a few bytes of shared memory for itself, so an exact fit will not do. */
    return family->shared_bytes(config, problem->type) < device->shared_bytes &&
           config->threads <= (uint32_t)device->max_block &&
           (!family->takes || family->takes(config, matmul_product(problem)));
}

/* Such as mma-128x128x32, or wgmma-256x128x64-c2 for a cluster of two, or -s2 if they are stacked. */
Label matmul_config_name(const Config *config) {
    return label_printf("%s-%ux%ux%u%s", config->family->name, config->tile_m, config->tile_n, config->tile_k,
                        config->cluster > 1
                            ? label_printf("-%c%u", config->is_stacked ? 's' : 'c', config->cluster).text
                            : "");
}

static Label name_in(const ConfigTable *table, int index) {
    return index < table->count ? matmul_config_name(&table->configs[index]) : (Label){0};
}

static Label cuda_name(int index) {
    return name_in(&matmul_tuned_table, index);
}

static Label opencl_name(int index) {
    bool is_portable =
        index < matmul_tuned_table.count && tuned_configs[index].family->lowest_isa == ISA_PORTABLE;
    return is_portable ? cuda_name(index) : (Label){0};
}

static Label emulated_name(int index) {
    return name_in(&matmul_emulated_table, index);
}

static bool tuned_allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    return matmul_config_allows(&tuned_configs[index], problem, device, isa);
}

static bool emulated_allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    return matmul_config_allows(&emulated_configs[index], problem, device, isa);
}

/* Three products in eight have a thin side, as in inference on a few rows, and most have rows of whole
 * vectors. */
static void adjust_size(Shape *shape, uint64_t bits) {
    enum { THIN_OCTAVES = 7, ALIGNMENT = 8 };
    uint64_t thin = bits % 8, octave = UINT64_C(1) << (bits >> 8) % THIN_OCTAVES;
    for (int i = 0; i < shape->rank && (bits >> 3) % 4; i++)
        shape->extent[i] = size_round_up(shape->extent[i], ALIGNMENT);
    if (thin < 3)
        shape->extent[thin] = size_min(shape->extent[thin], octave + (bits >> 32) % octave);
}

const ConfigList matmul_cuda_configs = {cuda_name, tuned_allows, &matmul_tuned_model, adjust_size};
const ConfigList matmul_opencl_configs = {opencl_name, tuned_allows, &matmul_tuned_model, adjust_size};
const ConfigList matmul_emulated_configs = {emulated_name, emulated_allows, &matmul_emulated_model,
                                            adjust_size};
