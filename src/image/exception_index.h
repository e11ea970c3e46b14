/* What .ARM.exidx, the table by which Arm firmware can unwind its own stack, has for an address. */
#ifndef SCFW_IMAGE_EXCEPTION_INDEX_H
#define SCFW_IMAGE_EXCEPTION_INDEX_H

#include "image/image.h"

typedef enum {
    INDEX_UNUSED,        /* the firmware was not compiled with -funwind-tables */
    INDEX_CANNOT_UNWIND, /* a walk by the table ends here, as in most libraries */
    INDEX_HAS_RULE,      /* one rule for all of the function, which is right in its body */
} index_entry_kind;

index_entry_kind exception_index_entry(const image *program, uint64_t address);

#endif
