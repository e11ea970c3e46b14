/* Takes a file's dumps into the profile: picks the images, judges them, and names the samples. */
#ifndef SCFW_RESOLVE_RESOLVER_H
#define SCFW_RESOLVE_RESOLVER_H

#include "image/catalog.h"
#include "resolve/evidence.h"
#include "resolve/stack_cache.h"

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
    stack_cache stacks;
    word_list kept;
    bool met_damage, met_unchecked_image;

    struct {
        evidence facts;
        uint64_t samples_before, spliced;
        bool has_images;
    } dump;

    struct {
        text refusal; /* the figures of the first dump that does not fit */
        text fitting; /* the numbers of those that do */
        uint64_t refused, fitting_count;
    } file;
} resolver;

/* The resolver must not move afterwards. Free it whether or not this succeeds. */
bool resolver_init(resolver *state, catalog *symbols, profile *model, resolve_options options);
/* Fails if a dump of the file did not fit the images. */
bool resolver_end_file(resolver *state, const char *file);
void resolver_free(resolver *state);

#endif
