/* Turns places into the profile's frames, each distinct one once. */
#ifndef SCFW_SYMBOLIZE_NAMER_H
#define SCFW_SYMBOLIZE_NAMER_H

#include "base/text.h"
#include "image/names.h"
#include "image/place.h"
#include "profile/profile.h"

typedef struct {
    profile *model;
    const image_list *images;
    unsigned detail; /* DETAIL_ flags */
    table known;     /* places, with their run in `frames` */
    id_list frames;
    text name; /* the readable name of the function at hand */
} namer;

namer namer_new(profile *model, const image_list *images, unsigned detail);
void namer_free(namer *names);
/* For when the images have changed. */
void namer_forget(namer *names);

/* Appends the place's frames to `frames`, innermost first. */
bool namer_add(namer *names, const place *at, id_list *frames);
/* Whether the place's frames hold its address. */
bool namer_keeps_address(const namer *names, const place *at);
/* The frame that Zephyr's script would print for an address. */
bool namer_add_like_script(namer *names, uint64_t raw, id_list *frames);
/* Notes all the images' function names in the profile, if the detail asks for them. */
bool namer_list_functions(namer *names);

/* The file by which a function is known. Only a static one has any; otherwise *file is NULL. */
bool file_of_symbol(image *program, const symbol *entry, name_standing standing, const char **file);

#endif
