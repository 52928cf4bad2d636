/* libFuzzer's entry point. The first byte chooses a parser, and the rest is its input. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* declarations.c. The program must export its symbols. */
void declarations_read(const char *text);
