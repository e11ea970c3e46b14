/* The tiny way to record: raw address stacks, printed as Zephyr's `perf printbuf` prints them. */
#ifndef SCFW_SCFW_PRINTBUF_H
#define SCFW_SCFW_PRINTBUF_H

#include "scfw_sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SCFW_PRINTBUF_MAGIC 0x77666373u /* "scfw" in little-endian */
#define SCFW_PRINTBUF_VERSION 1

/* The buffer starts with this, in the target's byte order, so that a debugger's copy of it can be
 * read. Big-endian words of the target's width follow: a count, then that many addresses. */
typedef struct {
    uint32_t magic, inverted_magic;
    uint16_t version, word_size;
    uint32_t capacity, used; /* in words */
    uint32_t dropped;        /* samples that found the buffer full */
} scfw_printbuf_header;

/* Begins an empty recording. `buffer` holds `size` bytes, at least 64. */
void scfw_printbuf_init(scfw_sampler *sampler, const scfw_config *config, uintptr_t *buffer,
                        size_t size);

/* Prints the buffer and leaves it as it is. Stop the sampler first. */
void scfw_printbuf_print(const scfw_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
