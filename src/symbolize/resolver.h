/* Takes a file's dumps into the profile: picks the images, has them judged, names the samples. */
#ifndef SCFW_SYMBOLIZE_RESOLVER_H
#define SCFW_SYMBOLIZE_RESOLVER_H

#include "image/catalog.h"
#include "match/verdict.h"
#include "symbolize/stack_cache.h"
#include "unwind/unwind.h"

typedef struct {
    bool compat, force, strict;
    unsigned detail;
} resolve_options;

typedef struct {
    sample_sink sink;
    resolve_options options;
    catalog *symbols;
    profile *model;
    image_list images, previous_images;
    judge court;
    unwinder unwinding;
    stack_cache stacks;
    word_list rewritten; /* a batch, unwound or without its splices */
    bool met_damage, met_unchecked_image, met_kernel_tick;

    uint64_t samples_before, spliced; /* of the dump at hand */
    bool has_samples;
} resolver;

/* The resolver must not move afterwards. Free it whether or not this succeeds. */
bool resolver_init(resolver *state, catalog *symbols, profile *model, resolve_options options);
void resolver_free(resolver *state);

#endif
