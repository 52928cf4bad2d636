/* NVIDIA's run-time compiler, which needs no GPU and no driver. */
#pragma once

#include "backends/module.h"
#include "base/size.h"
#include "base/text.h"

/* Loads $GPUBENCH_NVRTC, or else the one of the toolkit that built the program, or else the system's. It must
 * succeed before any other call here, and is not for several threads at once. The other calls are. */
bool nvrtc_load(Error *error);
Label nvrtc_version(void);
/* Whether it can make machine code for exactly this compute capability. */
bool nvrtc_knows(int capability);

/* Adds the options that compile `module` for a card. `defines` is like "TYPE=F32 BLOCK=256". Fails with
 * ERROR_LIMIT if the card cannot run the module. */
bool nvrtc_options(const Module *module, const char *defines, int capability, Words *options, Error *error);
/* `code` gets a cubin, or PTX for a card that is newer than the compiler. `log` gets its errors and warnings.
 */
bool nvrtc_compile(const Module *module, const Words *options, Text *code, Text *log);
