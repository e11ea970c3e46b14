#include "image/place.h"

static bool holds(image *program, uint64_t address, place *out) {
    place found = {out->raw, program, NULL, address - program->offset, out->is_return};
    /* A list does not name its machine. No call is one byte long, so an odd return address can
     * lose what may be a Thumb bit. */
    if (program->is_list && found.is_return)
        found.address &= ~(uint64_t)1;
    found.symbol = image_symbol_at(program, looked_up(&found));
    const section *part = found.symbol ? NULL : image_section_at(program, looked_up(&found));
    if (found.symbol || (part && part->executable && !out->program))
        *out = found;
    return found.symbol != NULL;
}

place locate(const image_list *images, uint64_t raw, bool is_return) {
    place found = {.raw = raw, .address = raw, .is_return = is_return};
    for (size_t i = 0; i < images->count; i++) {
        image *program = images->at[i];
        uint64_t forms[ADDRESS_FORM_LIMIT];
        forms[0] = !program->wide && raw >> 31 == UINT64_MAX >> 31 ? (uint32_t)raw : raw;
        size_t count = program->rules->address_forms
                           ? program->rules->address_forms(forms[0], is_return, forms)
                           : 1;
        for (size_t form = 0; form < count; form++)
            if (holds(program, forms[form], &found))
                return found;
    }
    return found;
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
    return !first->count || !memcmp(first->at, second->at, first->count * sizeof *first->at);
}

bool copy_image_list(image_list *copy, const image_list *images) {
    copy->count = 0;
    for (size_t i = 0; i < images->count; i++)
        if (!VEC_PUSH(copy, images->at[i]))
            return false;
    return true;
}
