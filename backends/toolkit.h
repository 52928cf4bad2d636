/* The CUDA toolkit's libraries, such as cuBLAS and cuFFT. */
#pragma once

#include "base/library.h"

/* library_load, but first from the toolkit that built the program, and last from /usr/local/cuda. */
bool toolkit_load(const char *const files[], const Symbol symbols[], Error *error);
