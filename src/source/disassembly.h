/* A function's instructions as text. The library starts no process, so it asks its caller for
 * objdump's output. */
#ifndef SCFW_SOURCE_DISASSEMBLY_H
#define SCFW_SOURCE_DISASSEMBLY_H

#include "base/text.h"
#include "image/image.h"

typedef struct {
    scfw_disassemble_fn handler; /* may be NULL */
    void *context;
} disassembler;

typedef struct {
    uint64_t address; /* at run time, as a frame's */
    span words;       /* within the listing's `output`; they need not be printable */
} listed_instruction;

/* Starts zeroed. */
typedef struct {
    text output;
    VEC(listed_instruction) instructions; /* ascending; empty if there is no disassembly */
} listing;

bool disassemble_function(const disassembler *tool, const image *program, const symbol *entry,
                          listing *listed);
void listing_free(listing *listed);

#endif
