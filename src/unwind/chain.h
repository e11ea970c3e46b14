/* Where a sample's addresses lie: in which image, and in which function. */
#ifndef SCFW_UNWIND_CHAIN_H
#define SCFW_UNWIND_CHAIN_H

#include "image/image.h"
#include "stream/sample.h"

typedef struct {
    uint64_t raw;
    image *program;       /* NULL if none holds the address */
    const symbol *symbol; /* NULL if no function does */
    uint64_t address;     /* normalised, as linked */
    bool is_return;
} place;

/* A return address is looked up minus one, since a call may be a function's last instruction. */
static inline uint64_t looked_up(const place *at) {
    return at->address - (at->is_return && at->address);
}

place locate(const image_list *images, uint64_t raw, bool is_return);

/* Leaf first. */
typedef struct {
    place *at; /* room for DEPTH_LIMIT */
    size_t count;
    uint64_t flags; /* a sample's header without the size */
} chain;

bool is_scanned(const uint64_t *sample);
/* Drops what is no frame from the root, and tells PCs from return addresses. */
bool locate_chain(const image_list *images, const uint64_t *sample, chain *out);
void chain_remove(chain *frames, size_t index);

#endif
