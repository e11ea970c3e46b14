/* Turns sparse samples into call chains. */
#ifndef SCFW_UNWIND_UNWIND_H
#define SCFW_UNWIND_UNWIND_H

#include "unwind/chain.h"

/* Starts from unwinder_new. Its caches hold for one set of images, and are bounded by the code. */
typedef struct {
    const image_list *images;
    table sites, links;
} unwinder;

unwinder unwinder_new(const image_list *images);
void unwinder_forget(unwinder *state);

/* These give the sample with addresses in place of its snapshot, and any other sample as it is. The
 * addresses are in `buffer`. Without CFI, unwinding falls back on the scan. */
bool unwind_sample(unwinder *state, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                   sample *walked);
/* The addresses are then all the words that may be return addresses. */
sample scan_sample(const sample *raw, uint64_t buffer[DEPTH_LIMIT]);

#endif
