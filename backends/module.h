/* A kernel file, as the build embeds it. scripts/embed_kernel.py writes the definitions. */
#pragma once

#include <stdbool.h>

typedef struct Module {
    const char *name;   /* its path in the source tree */
    const char *source; /* after dialect.h, and with its includes pasted in */
    int capability;     /* the oldest CUDA card that can run it, such as 80; 0 for any */
    bool is_exact;      /* newer cards cannot run it either */
} Module;
