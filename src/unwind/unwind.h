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

/* Replace `out` with the batch, its sparse samples unwound, or as the candidates of a scan. */
bool unwind_batch(unwinder *state, sample_batch batch, word_list *out);
bool scan_batch(sample_batch batch, word_list *out);

#endif
