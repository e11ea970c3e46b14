#include "image/place.h"

/* A 32-bit address from 2 GiB up, printed with its sign extended to 64 bits. */
#define LOWEST_SIGN_EXTENDED 0xffffffff80000000U

/* The addresses that a recorded one may stand for in this image, likeliest first. */
static size_t list_forms(const image *program, uint64_t raw, bool is_return,
                         uint64_t forms[ADDRESS_FORM_LIMIT]) {
    if (!program->wide && raw >= LOWEST_SIGN_EXTENDED)
        raw = (uint32_t)raw;
    if (program->rules->address_forms)
        return program->rules->address_forms(raw, is_return, forms);
    forms[0] = raw;
    return 1;
}

static place place_in(image *program, uint64_t raw, uint64_t form, bool is_return) {
    place at = {
        .raw = raw, .program = program, .address = form - program->offset, .is_return = is_return};
    /* A list does not name its machine. No call is one byte long, so an odd return address can
     * lose what may be a Thumb bit. */
    if (program->is_list && is_return)
        at.address &= ~(uint64_t)1;
    at.symbol = image_symbol_at(program, looked_up(&at));
    return at;
}

static bool is_in_code(const place *at) {
    const section *part = image_section_at(at->program, looked_up(at));
    return part && part->executable;
}

place locate(const image_list *images, uint64_t raw, address_role role) {
    bool is_return = role == AS_RETURN_ADDRESS;
    place nameless = {.raw = raw, .address = raw, .is_return = is_return};
    for (size_t i = 0; i < images->count; i++) {
        uint64_t forms[ADDRESS_FORM_LIMIT];
        size_t count = list_forms(images->at[i], raw, is_return, forms);
        for (size_t form = 0; form < count; form++) {
            place at = place_in(images->at[i], raw, forms[form], is_return);
            if (at.symbol)
                return at;
            if (!nameless.program && is_in_code(&at))
                nameless = at;
        }
    }
    return nameless;
}

place place_in_function(image *program, const symbol *function, uint64_t address,
                        address_role role) {
    return (place){.raw = address + program->offset,
                   .program = program,
                   .symbol = function,
                   .address = address,
                   .is_return = role == AS_RETURN_ADDRESS};
}

const char *image_label(const image *program) {
    return program->label ? program->label : base_name(program->path);
}

bool images_have_code(const image_list *images) {
    for (size_t i = 0; i < images->count; i++)
        if (image_has_code(images->at[i]))
            return true;
    return false;
}

uint64_t lowest_function_address(const image_list *images) {
    uint64_t lowest = images->count ? UINT64_MAX : 0;
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        for (size_t j = 0; j < program->symbols.count; j++)
            if (program->symbols.at[j].kind <= SYMBOL_LABEL)
                lowest = MIN(lowest, program->symbols.at[j].start + program->offset);
    }
    return lowest;
}

bool is_same_image_list(const image_list *first, const image_list *second) {
    if (first->count != second->count)
        return false;
    for (size_t i = 0; i < first->count; i++)
        if (first->at[i] != second->at[i])
            return false;
    return true;
}

bool copy_image_list(image_list *copy, const image_list *images) {
    copy->count = 0;
    for (size_t i = 0; i < images->count; i++)
        if (!VEC_PUSH(copy, images->at[i]))
            return false;
    return true;
}
