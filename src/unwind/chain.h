/* A sample's addresses, each with its place in the code. */
#ifndef SCFW_UNWIND_CHAIN_H
#define SCFW_UNWIND_CHAIN_H

#include "image/place.h"
#include "stream/sample.h"

/* Leaf first. */
typedef struct {
    place *at; /* room for DEPTH_LIMIT */
    size_t count;
    uint32_t flags; /* the sample's */
} chain;

bool chain_init(chain *frames);
void chain_free(chain *frames);
/* For a sample with addresses. Drops what is no frame from the root, and tells PCs from return
 * addresses. */
bool locate_chain(const image_list *images, const sample *walked, chain *out);
void chain_remove(chain *frames, size_t index);
/* A full chain loses its root, and is then truncated. */
void chain_insert(chain *frames, size_t index, place added);
/* Keeps the innermost `count` frames, as a truncated stack. */
void chain_cut(chain *frames, size_t count);

#endif
