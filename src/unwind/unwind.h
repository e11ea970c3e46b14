/* Turns sparse samples into call chains. */
#ifndef SCFW_UNWIND_UNWIND_H
#define SCFW_UNWIND_UNWIND_H

#include "unwind/chain.h"
#include "unwind/scan.h"
#include "unwind/site.h"

/* Starts from unwinder_new. */
typedef struct {
    site_cache cache;
} unwinder;

unwinder unwinder_new(const image_list *images);
/* Frees what it has learnt, as is needed when the images change. It stays usable. */
void unwinder_forget(unwinder *unwinding);

/* Gives the sample with addresses in place of its snapshot, and any other sample as it is. The
 * addresses are in `buffer`. Without CFI, it falls back on the scan. */
bool unwind_sample(unwinder *unwinding, const sample *raw, uint64_t buffer[DEPTH_LIMIT],
                   sample *walked);

#endif
