#include "backends/kernel_cache.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry is named by its key in hexadecimal. It holds the code, and then a checksum of the key and the
 * code.
 */
static const char SUFFIX[] = ".kernel";
enum { KEY_DIGITS = 2 * sizeof(CacheKey) };

void cache_key_add(CacheKey *key, const char *text) {
    for (size_t i = 0; i < COUNT_OF(key->words); i++)
        key->words[i] = random_hash(text, strlen(text) + 1, random_bits(key->words[i], i));
}

void kernel_cache_folder(Text *folder) {
    const char *own = getenv("GPUBENCH_CACHE"), *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (own && *own)
        text_append(folder, "%s", own);
    else if (xdg && *xdg == '/')
        text_append(folder, "%s/gpubench", xdg);
    else if (home && *home)
        text_append(folder, "%s/.cache/gpubench", home);
}

static bool find_path(CacheKey key, Text *path) {
    kernel_cache_folder(path);
    if (!path->length)
        return false;
    text_append(path, "/%016" PRIx64 "%016" PRIx64 "%s", key.words[0], key.words[1], SUFFIX);
    return true;
}

static uint64_t checksum_of(CacheKey key, const void *code, uint64_t bytes) {
    return random_hash(code, bytes, key.words[0] ^ key.words[1]);
}

bool kernel_cache_read(CacheKey key, Text *code) {
    Text path = {0};
    Bytes entry = {0};
    uint64_t checksum;
    if (find_path(key, &path) && file_read(path.data, KERNEL_CACHE_BYTES, &entry, &(Error){0}) &&
        entry.size > sizeof checksum) {
        uint64_t bytes = entry.size - sizeof checksum;
        memcpy(&checksum, entry.data + bytes, sizeof checksum);
        if (checksum == checksum_of(key, entry.data, bytes)) {
            text_append_bytes(code, (const char *)entry.data, bytes);
            utimensat(AT_FDCWD, path.data, NULL, 0);
        }
    }
    bytes_free(&entry);
    text_free(&path);
    return code->length;
}

typedef struct Entry {
    CacheKey key;
    const Text *code;
} Entry;

static bool write_entry(FILE *file, const void *context, Error *error) {
    (void)error;
    const Entry *entry = context;
    uint64_t checksum = checksum_of(entry->key, entry->code->data, entry->code->length);
    fwrite(entry->code->data, 1, entry->code->length, file);
    fwrite(&checksum, sizeof checksum, 1, file);
    return true;
}

bool kernel_cache_write(CacheKey key, const Text *code, Error *error) {
    Text path = {0};
    if (!find_path(key, &path))
        return error_set(error, ERROR_SYSTEM, "neither GPUBENCH_CACHE nor HOME is set");
    file_make_folders_above(path.data);
    bool written = file_write_atomic(path.data, write_entry, &(Entry){key, code}, error);
    text_free(&path);
    return written;
}

typedef struct Stored {
    char name[KEY_DIGITS + sizeof SUFFIX];
    struct timespec used;
    uint64_t bytes;
} Stored;

static bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strcmp(name + KEY_DIGITS, SUFFIX) == 0;
}

static int newest_first(const void *left, const void *right) {
    struct timespec a = ((const Stored *)left)->used, b = ((const Stored *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

void kernel_cache_trim(uint64_t most_bytes) {
    Text path = {0};
    kernel_cache_folder(&path);
    DIR *folder = opendir(text_string(&path));
    text_free(&path);
    if (!folder)
        return;
    Stored *entries = NULL;
    size_t count = 0;
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat status;
        if (!is_entry_name(file->d_name) || fstatat(dirfd(folder), file->d_name, &status, 0) != 0)
            continue;
        Stored *entry = MEMORY_APPEND(entries, count);
        *entry = (Stored){.used = status.st_mtim, .bytes = (uint64_t)status.st_size};
        memcpy(entry->name, file->d_name, sizeof entry->name);
    }
    if (count)
        qsort(entries, count, sizeof *entries, newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        if ((bytes += entries[i].bytes) > most_bytes)
            unlinkat(dirfd(folder), entries[i].name, 0);
    free(entries);
    closedir(folder);
}
