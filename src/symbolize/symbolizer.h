/* The stage that gives each sample its stack in the profile: unwound, repaired and named. */
#ifndef SCFW_SYMBOLIZE_SYMBOLIZER_H
#define SCFW_SYMBOLIZE_SYMBOLIZER_H

#include "stream/sink.h"
#include "symbolize/window_cache.h"
#include "unwind/unwind.h"

typedef struct {
    unsigned detail;  /* DETAIL_ flags */
    bool like_script; /* names as Zephyr's script gives them, for --compat */
} symbolizer_options;

typedef struct {
    sample_sink next;  /* the caller sets this */
    image_list images; /* for which the caches hold */
    image_list used;   /* those, and all earlier ones */
    stack_cache stacks;
    window_cache windows;
    unwinder unwinding;
    table snapshots; /* and samples without a stack; the values are of type cached_stack */
    word_list key;
} symbolizer;

/* Free the symbolizer whether or not this succeeds. It must not move afterwards. */
bool symbolizer_init(symbolizer *naming, profile *model, symbolizer_options options);
void symbolizer_free(symbolizer *naming);
/* Each batch does this by itself. It lists the images' functions, if the detail asks for them. */
bool symbolizer_use_images(symbolizer *naming, const image_list *images);
sample_sink symbolizer_sink(symbolizer *naming);

#endif
