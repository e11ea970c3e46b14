/* The fast way through a long log, in front of the stack cache. For each list of callers and each
 * 128 bytes of code, it knows which PCs there give which stack. Finding a sample here takes one
 * look-up, and touches neither the symbols nor the code. */
#ifndef SCFW_SYMBOLIZE_WINDOW_CACHE_H
#define SCFW_SYMBOLIZE_WINDOW_CACHE_H

#include "symbolize/stack_cache.h"

typedef struct {
    stack_cache *stacks;
    table windows;
    word_list keys;
} window_cache;

window_cache window_cache_new(stack_cache *stacks);
/* For when the images have changed. */
void window_cache_forget(window_cache *cache);
void window_cache_free(window_cache *cache);

/* Sets the stacks of samples that have addresses, and all the same thread. */
bool window_cache_name(window_cache *cache, sample *samples, size_t count, id thread);

#endif
