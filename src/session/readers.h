/* The table of input formats, which are told apart by their content. */
#ifndef SCFW_SESSION_READERS_H
#define SCFW_SESSION_READERS_H

#include "stream/reader.h"

/* Stands for an ELF file, which has no reader: it is loaded as symbols. */
extern const input_format elf_format;

typedef enum {
    HEAD_IS_PARTIAL, /* more of it may come */
    HEAD_IS_FULL,    /* it has SOURCE_HEAD_SIZE bytes */
    HEAD_IS_ALL,     /* the input ends with it */
} head_extent;

/* Sets *format to NULL if a partial head does not show it yet. Fails, with the remedy, on a file
 * that is recognisably something we cannot use. */
bool recognise_input(span head, head_extent extent, const char *name, diag *log,
                     const input_format **format);

#endif
