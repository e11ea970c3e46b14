/* Turns places into the profile's frames, each distinct one once. */
#ifndef SCFW_SYMBOLIZE_NAMER_H
#define SCFW_SYMBOLIZE_NAMER_H

#include "base/text.h"
#include "profile/profile.h"
#include "unwind/chain.h"

/* What an output needs beyond function names. */
enum { DETAIL_ADDRESSES = 1, DETAIL_SOURCES = 2, DETAIL_ALL_NAMES = 4 };

typedef struct {
    profile *model;
    const image_list *images;
    unsigned detail;
    table known; /* places, with their run in `frames` */
    id_list frames;
    text name;
} namer;

namer namer_new(profile *model, const image_list *images, unsigned detail);
void namer_free(namer *names);
/* For when the images have changed. */
void namer_forget(namer *names);

/* Appends the place's frames to `frames`, innermost first. */
bool namer_add(namer *names, const place *at, id_list *frames);
/* The frame that Zephyr's script would print for an address. */
bool namer_add_like_script(namer *names, uint64_t raw, id_list *frames);
/* Notes the images in the profile, with all their function names if the detail asks for them. */
bool namer_list_images(namer *names);
/* Notes that the images' code was found to have this checksum on the target. */
bool namer_note_checksum(namer *names, const char *checksum);

#endif
