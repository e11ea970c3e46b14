/* Where an address lies: in which image, and in which function. */
#ifndef SCFW_IMAGE_PLACE_H
#define SCFW_IMAGE_PLACE_H

#include "image/image.h"

typedef struct {
    uint64_t raw;         /* as recorded */
    image *program;       /* NULL if none holds the address */
    const symbol *symbol; /* NULL if no function does */
    uint64_t address;     /* normalised, as linked */
    bool is_return;       /* a return address, and not a PC */
} place;

/* A return address is looked up minus one, since a call may be a function's last instruction. */
static inline uint64_t looked_up(const place *at) {
    return at->is_return && at->address > 0 ? at->address - 1 : at->address;
}

typedef enum { AS_PC, AS_RETURN_ADDRESS } address_role;

/* The first image with a function at the address wins; failing that, the first with code there. */
place locate(const image_list *images, uint64_t raw, address_role role);
/* For an address that was not recorded, but found in the code. `address` is as linked. */
place place_in_function(image *program, const symbol *function, uint64_t address,
                        address_role role);

/* The image's name in a profile. */
const char *image_label(const image *program);
bool images_have_code(const image_list *images);
/* Where the first function starts at run time; 0 without images. */
uint64_t lowest_function_address(const image_list *images);
bool is_same_image_list(const image_list *first, const image_list *second);
bool copy_image_list(image_list *copy, const image_list *images);

#endif
