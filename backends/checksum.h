/* Checksums of memory, and a reversible change to it, made where the memory is. With them the runner compares
 * many outputs, and runs a variant on other data, without copying anything to the host. */
#pragma once

#include "backends/device.h"

/* Follows the work in `queue`, and waits. It depends on the place of every byte, and is no defence against
 * forgery. Only checksums from one backend compare. */
uint64_t queue_checksum(Queue *queue, Span span);
uint64_t host_checksum(const void *data, uint64_t bytes);

/* Flips the bits of `mask` in each whole 32-bit word, so a second call undoes the first. Zero words stay,
 * since they would turn into subnormal floats, which are slow. */
void queue_flip_bits(Queue *queue, Span span, uint32_t mask);
void host_flip_bits(void *data, uint64_t bytes, uint32_t mask);
