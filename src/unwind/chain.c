#include "unwind/chain.h"

#include "image/routine.h"

/* Our sampler ends a printbuf sample with this word plus its flags. No code lies there. */
static const uint64_t marker_base = 0xfffffc00, marker_flags = 15;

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

static bool is_stack_fill(uint64_t word) {
    uint32_t low = (uint32_t)word;
    return (word >> 32 == low || word >> 32 == 0 || word >> 32 == UINT32_MAX) &&
           (!word || low == 0xaaaaaaaa || low == 0xa5a5a5a5 || low == UINT32_MAX);
}

static bool is_exception_return(const image_list *images, uint64_t raw) {
    return raw >> 7 == UINT32_MAX >> 7 && images->count && images->at[0]->rules->has_thumb_bit;
}

/* A root at a function's first byte that follows no call is a thread's entry. */
static bool settle_root(const image_list *images, place *root) {
    place entry = locate(images, root->raw, false);
    if (!entry.symbol || entry.symbol->start != entry.address)
        return true;
    instruction call;
    code_view code;
    if (!call_before(entry.program, entry.address, &call))
        return false;
    if (!is_call(call.flow) && image_code(entry.program, entry.address, &code))
        *root = entry;
    return true;
}

static uint64_t marked_flags(const uint64_t *sample) {
    size_t count = sample_size(*sample);
    return count > 1 && (sample[count] & ~marker_flags) == marker_base
               ? (sample[count] & marker_flags) * SAMPLE_SCANNED
               : 0;
}

bool is_scanned(const uint64_t *sample) {
    return (*sample | marked_flags(sample)) & SAMPLE_SCANNED;
}

bool locate_chain(const image_list *images, const uint64_t *sample, chain *out) {
    size_t count = sample_size(*sample);
    const uint64_t *words = sample + 1;
    out->flags = (*sample - count) | marked_flags(sample);
    count -= marked_flags(sample) != 0;
    while (count > 1 && is_stack_fill(words[count - 1]))
        count--;
    for (size_t i = 0; i < count; i++)
        out->at[i] = locate(images, words[i], i && !is_exception_return(images, words[i - 1]));
    out->count = count;
    return count < 2 || settle_root(images, &out->at[count - 1]);
}

void chain_remove(chain *frames, size_t index) {
    memmove(frames->at + index, frames->at + index + 1,
            (--frames->count - index) * sizeof *frames->at);
}
