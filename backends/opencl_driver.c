/* Tries the OpenCL drivers before the backend starts them. The loader passes over one that fails, and says
 * nothing. */
#include "backends/driver.h"
#include "backends/opencl_shared.h"
#include "base/library.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A driver's compiler runs inside the process, and aborts if it is refused memory. PoCL's takes about 150
 * MiB. */
enum { COMPILER_BYTES = 192 << 20 };

typedef struct Icd {
    const char *file;
    char library[PATH_MAX];
} Icd;

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

/* OCL_ICD_VENDORS names a folder of ICD files, or one such file. */
static void find_icd_files(glob_t *files) {
    const char *vendors = getenv("OCL_ICD_VENDORS"), *other = getenv("OPENCL_VENDOR_PATH");
    const char *place = vendors && *vendors ? vendors : other && *other ? other : "/etc/OpenCL/vendors";
    const char *ending = strrchr(place, '.');
    Text pattern = {0};
    text_append(&pattern, "%s%s", place,
                ending && strcmp(ending, ".icd") == 0 ? ""
                : place[strlen(place) - 1] == '/'     ? "*.icd"
                                                      : "/*.icd");
    glob(pattern.data, 0, NULL, files);
    text_free(&pattern);
}

/* It goes through the loader, or through whatever replaces that, as Oclgrind does. */
static void start_one(const void *context, Error *error) {
    const Icd *icd = context;
    setenv("OCL_ICD_VENDORS", icd->file, 1);
    cl_uint platforms = 0;
    opencl_count(&(Error){0});
    if (clGetPlatformIDs(0, NULL, &platforms) != CL_SUCCESS || !platforms)
        library_open(icd->library, error);
}

/* Drivers that find no device still keep the memory that they took. */
static void start_all(const void *unused, Error *error) {
    (void)unused;
    opencl_count(&(Error){0});
    if (memory_limit_left() < COMPILER_BYTES)
        error_set(error, ERROR_LIMIT, "the driver's compiler needs %s of memory, and %s is left%s",
                  label_bytes(COMPILER_BYTES).text, label_bytes((double)memory_limit_left()).text,
                  memory_limit_label().text);
}

static bool try_icd(const char *file, bool in_full, Error *broken, Error *fatal) {
    Icd icd = {file};
    if (!system_read_line(file, "", icd.library, sizeof icd.library) || !*icd.library) {
        error_set(broken, ERROR_LIMIT, "%s is empty or cannot be read; it should name a driver's library",
                  file);
        return true;
    }
    Error found = {0};
    bool came_back = driver_try((Driver){icd.library, icd.library, start_one, &icd}, in_full, &found);
    if (!error_ok(&found))
        error_set(came_back ? broken : fatal, ERROR_LIMIT, "the driver in %s fails: %s; %s", file, found.text,
                  memory_is_limited()
                      ? "raise the limit"
                      : "repair it, or set OCL_ICD_VENDORS to a folder of the other ICD files");
    return came_back;
}

bool opencl_try(bool in_full, Error *error) {
    glob_t files = {0};
    find_icd_files(&files);
    Error broken = {0}, fatal = {0};
    for (size_t i = 0; i < files.gl_pathc && try_icd(files.gl_pathv[i], in_full, &broken, &fatal);)
        i++;
    /* Together they may pass a limit that each fits, and a loader can be given drivers in other ways. */
    bool has_others = is_set("OCL_ICD_FILENAMES") || (is_set("OCL_ICD_VENDORS") && !files.gl_pathc);
    if (error_ok(&fatal) && ((memory_is_limited() && files.gl_pathc) || has_others)) {
        Error found = {0};
        trial_run("an OpenCL driver", start_all, NULL, TRIAL_GPU_SECONDS, &found);
        if (!error_ok(&found))
            error_set(&fatal, ERROR_LIMIT, "%s; %s", found.text,
                      memory_is_limited() ? "raise the limit"
                                          : "check OCL_ICD_VENDORS and OCL_ICD_FILENAMES");
    }
    globfree(&files);
    *error = error_ok(&fatal) ? broken : fatal;
    if (error_ok(&fatal) && memory_is_limited() && opencl_count(&(Error){0}))
        memory_set_aside(COMPILER_BYTES);
    return error_ok(&fatal);
}
