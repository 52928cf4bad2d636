/* A user's source file or shared library, as one more rung of a workload's ladder. */
#pragma once

#include "bench/workload.h"

typedef enum Language { LANGUAGE_C, LANGUAGE_CUDA, LANGUAGE_OPENCL, LANGUAGE_LIBRARY } Language;

typedef void UserFunction(void);

/* One file, built with one combination of --define. It lasts as long as the process. */
struct UserCode {
    const Workload *workload; /* NULL while a file that describes its own workload is loaded */
    const char *path;
    const char *defines; /* such as "TILE=8 UNROLL=2" */
    Language language;
    unsigned backends;
    uint64_t hash; /* of the file and its headers */
    void *library;
    const Module *kernels;         /* of a .cl file */
    UserFunction *solve, *prepare; /* if the workload's `describe` gave them; else they are found by name */
    const char *absence;           /* if it could not be built here, why; its cases are then skipped */
};

/* Each of these fails with ERROR_USAGE for a fault in the user's file, after printing any compiler's message
 * to stderr. */

/* load.c. A file's extension, such as ".cu", tells its language. */
const char *user_extension(Language language);
bool user_find_language(const char *path, Language *language, Error *error);
/* Builds and loads `code`, whose first three members are set. */
bool user_load(UserCode *code, Error *error);
/* Between these, what the code prints goes to stderr, and its call of `exit` is an error. */
void user_enter(const UserCode *code);
void user_leave(void);

/* build.c: makes `library` the bytes of a shared library, from the cache if no file has changed. */
bool user_build(UserCode *code, Text *library, Error *error);

/* kernels.c: sets the kernels' text, with its includes pasted in, and the backends that it serves. */
bool user_read_kernels(UserCode *code, Error *error);
/* Those of --define, and one that names the type, such as GPUBENCH_F32. */
void user_kernel_defines(const UserCode *code, Type type, Text *defines);
/* Compiles the kernels for the device, in every type that the file serves. */
bool user_test_kernels(const UserCode *code, Device *device, Error *error);

/* names.c */
typedef struct UserFunctions {
    const UserEntry *entry;
    UserFunction *solve, *prepare; /* either may be NULL */
} UserFunctions;

/* NULL if the file has no such function. */
UserFunction *user_find_function(const UserCode *code, const char *name);
/* For the problem's type and --op. */
UserFunctions user_find_functions(const UserCode *code, const Problem *problem);
bool user_serves_type(const UserCode *code, Type type);
/* Declares, in C, every function that a file may define for the workload, or for one of its own if that is
 * NULL. */
void user_declare_all(const Workload *workload, Text *text);
const char *user_c_type(Type type);
/* Only the default `solve`, without a semicolon. */
void user_declare_default(const Workload *workload, Text *text);

/* rung.c */
enum { USER_WORDS = 1 + 2 * PROBLEM_PORTS + ENTRY_SIZES };
/* Each word is one argument. */
void user_call(UserFunction *function, const uintptr_t words[USER_WORDS]);
/* Whether this process has made such a call. */
bool user_was_called(void);
Variant user_variant(const UserCode *code, const char *name, const char *idea, unsigned flags);
/* Whether the user's code has a `solve` for the problem. */
bool user_applies(const UserCode *code, const Problem *problem);

/* files.c: the text of gpubench.h, of dialect.h or of a starter such as "matmul.cu"; NULL if there is none.
 */
const char *user_embedded_file(const char *name);
/* A teaching rung of that name as a file that stands alone (scripts/copy_rungs.py), or NULL. */
const char *user_embedded_copy(const Workload *workload, const Variant *variant, Language language);
