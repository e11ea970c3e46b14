/* Where an address lies: in which image, and in which function. */
#ifndef SCFW_IMAGE_PLACE_H
#define SCFW_IMAGE_PLACE_H

#include "image/image.h"

typedef struct {
    uint64_t raw;
    image *program;       /* NULL if none holds the address */
    const symbol *symbol; /* NULL if no function does */
    uint64_t address;     /* normalised, as linked */
    bool is_return;
} place;

/* A return address is looked up minus one, since a call may be a function's last instruction. */
static inline uint64_t looked_up(const place *at) {
    return at->address - (at->is_return && at->address);
}

place locate(const image_list *images, uint64_t raw, bool is_return);

/* The image's name in a profile. */
const char *image_label(const image *program);
bool images_have_code(const image_list *images);
/* Where the first function starts at run time; 0 without images. */
uint64_t lowest_function_address(const image_list *images);
bool is_same_image_list(const image_list *first, const image_list *second);
bool copy_image_list(image_list *copy, const image_list *images);

#endif
