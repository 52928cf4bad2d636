#include "backends/binary.h"

#include "backends/nvrtc.h"
#include "backends/threads.h"
#include "base/memory.h"

#include <elf.h>
#include <pthread.h>
#include <string.h>

/* More than the compiler takes for the largest kernel file. */
enum { COMPILER_BYTES = 512 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Binary *known;

static Binary *find(const Module *module, const char *defines, int capability) {
    for (Binary *binary = known; binary; binary = binary->next)
        if (binary->module == module && binary->capability == capability && !strcmp(binary->defines, defines))
            return binary;
    Binary *binary = memory_new(1, sizeof *binary);
    *binary = (Binary){module, memory_copy_string(defines), capability, .next = known};
    if (nvrtc_options(module, defines, capability, &binary->options, &binary->failure)) {
        cache_key_add(&binary->key, nvrtc_version().text);
        cache_key_add(&binary->key, module->source);
        for (size_t i = 0; i < binary->options.count; i++)
            cache_key_add(&binary->key, binary->options.items[i]);
        kernel_cache_read(binary->key, &binary->code);
    }
    return known = binary;
}

Binary *binary_find(const Module *module, const char *defines, int capability) {
    pthread_mutex_lock(&lock);
    Binary *binary = find(module, defines, capability);
    pthread_mutex_unlock(&lock);
    return binary;
}

static void compile(Binary *binary) {
    /* Another process may have done it since we looked. */
    if (kernel_cache_read(binary->key, &binary->code))
        return;
    if (nvrtc_compile(binary->module, &binary->options, &binary->code, &binary->log))
        kernel_cache_write(binary->key, &binary->code, &binary->cache_failure);
    else
        error_set(&binary->failure, ERROR_SYSTEM, "%s did not compile for sm_%d with '%s':\n%s",
                  binary->module->name, binary->capability, binary->defines, text_string(&binary->log));
}

const Binary *binary_get(const Module *module, const char *defines, int capability) {
    pthread_mutex_lock(&lock);
    Binary *binary = find(module, defines, capability);
    if (binary_is_pending(binary)) {
        compile(binary);
        kernel_cache_trim(KERNEL_CACHE_BYTES);
    }
    pthread_mutex_unlock(&lock);
    return binary;
}

void binaries_compile(Binary *const binaries[], size_t count, BinaryProgress *progress, void *context) {
    if (!count)
        return;
    uint64_t most = size_min(memory_available() / COMPILER_BYTES, (uint64_t)threads_available());
    int threads = (int)size_max(size_min(most, count), 1);
    size_t done = 0;
    (void)threads;
    progress(context, done, count);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t i = 0; i < count; i++) {
        compile(binaries[i]);
#pragma omp critical
        progress(context, ++done, count);
    }
    threads_stop_idle();
    kernel_cache_trim(KERNEL_CACHE_BYTES);
}

/* A cubin is an ELF file, with a section for each kernel's shared memory. From Hopper on, that section also
 * covers the first KiB, which the system keeps and which no limit counts. */
uint64_t binary_static_shared_bytes(const Binary *binary, const char *kernel) {
    static const char PREFIX[] = ".nv.shared.";
    const char *file = binary->code.data;
    if (binary->code.length < sizeof(Elf64_Ehdr) || memcmp(file, ELFMAG, SELFMAG) != 0)
        return 0;
    Elf64_Ehdr header;
    Elf64_Shdr names, section;
    memcpy(&header, file, sizeof header);
    memcpy(&names, file + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    for (size_t i = 0; i < header.e_shnum; i++) {
        memcpy(&section, file + header.e_shoff + i * sizeof section, sizeof section);
        const char *name = file + names.sh_offset + section.sh_name;
        if (strncmp(name, PREFIX, strlen(PREFIX)) == 0 && strcmp(name + strlen(PREFIX), kernel) == 0)
            return section.sh_size - size_min(section.sh_size, binary->capability >= 90 ? 1024 : 0);
    }
    return 0;
}
