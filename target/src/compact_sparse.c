/* Encodes the registers and the stack words from which the host finds the call stack.
 *
 * The stack is scanned from its top down to SP. A word is kept, as an entry, if it is a return
 * address, EXC_RETURN, or a pointer up the stack, which may be a saved frame pointer. */
#include "compact_encode.h"

/* An entry starts with its distance from the one before, and in its low bits the word's type. */
typedef enum { WORD_CODE, WORD_STACK, WORD_EXCEPTION_RETURN, WORD_NOT_KEPT } word_type;
enum { WORD_TYPE_BITS = 2 };

/* A link register is one of the first two, or else LINK_FIRST_STEP plus the step from the PC. */
enum { LINK_NOT_CODE, LINK_EXCEPTION_RETURN, LINK_FIRST_STEP };

/* A frame pointer is the first, or else FRAME_AT_SP plus the words above SP. */
enum { FRAME_NOT_IN_STACK, FRAME_AT_SP };

/* The scratch words remember the sample before as an array of these. */
typedef struct {
    uintptr_t slot; /* the word's address */
    uintptr_t word;
} entry;
enum { ENTRY_WORDS = sizeof(entry) / SCFW_WORD };

typedef struct {
    const scfw_config *config;
    const uintptr_t *bottom, *top;
    uintptr_t code_start, code_size;
    uintptr_t reach; /* words that point up to this many bytes above `bottom` are candidates */
} stack_scan;

/* Whether start <= value <= start + size. Below `start` the difference wraps around to a huge
 * number, which saves a comparison and a branch, twice for every word of the stack. */
__attribute__((always_inline)) static inline bool is_within(uintptr_t value, uintptr_t start,
                                                            uintptr_t size) {
    return value - start <= size;
}

static word_type type_of_word(const stack_scan *scan, const uintptr_t *slot, uintptr_t word) {
    if (word <= (uintptr_t)scan->top && word > (uintptr_t)slot)
        return word % SCFW_WORD == 0 ? WORD_STACK : WORD_NOT_KEPT;
    if (scfw_is_exception_return(word))
        return WORD_EXCEPTION_RETURN;
    return scfw_is_return_address(scan->config, word) ? WORD_CODE : WORD_NOT_KEPT;
}

/* Returns the next slot below `slot` that is worth a call to type_of_word, or NULL if there is none
 * down to `lowest`. Most of a sample's time goes here. */
__attribute__((always_inline)) static inline const uintptr_t *
next_candidate(const stack_scan *scan, const uintptr_t *slot, const uintptr_t *lowest) {
    uintptr_t code_start = scan->code_start;
    uintptr_t code_size = scan->code_size;
    uintptr_t bottom = (uintptr_t)scan->bottom;
    uintptr_t reach = scan->reach;
    while (slot != lowest) {
        slot--;
        uintptr_t word = *slot;
        if (is_within(word, bottom, reach))
            return slot;
        if (is_within(word, code_start, code_size) && (word & 1) == SCFW_THUMB_BIT)
            return slot;
    }
    return NULL;
}

/* Returns the first remembered entry that no longer describes the stack: its word has changed, or
 * a word above it is now worth keeping. Not inlined, so that its loop's values stay in registers.
 */
__attribute__((noinline)) static entry *skip_unchanged(const stack_scan *scan, entry *known,
                                                       const entry *known_end) {
    const uintptr_t *slot = scan->top;
    for (; known != known_end; known++) {
        const uintptr_t *known_slot = (const uintptr_t *)known->slot;
        if (known_slot < scan->bottom || *known_slot != known->word)
            break;
        for (;;) {
            slot = next_candidate(scan, slot, known_slot + 1);
            if (!slot)
                break;
            if (type_of_word(scan, slot, *slot) != WORD_NOT_KEPT)
                return known;
        }
        slot = known_slot;
    }
    return known;
}

/* Not inlined, for the same reason. */
__attribute__((noinline)) static const uintptr_t *next_new_candidate(const stack_scan *scan,
                                                                     const uintptr_t *slot) {
    return next_candidate(scan, slot, scan->bottom);
}

/* The last return address in the entries from `first` up to `end`, or 0. */
static uintptr_t last_return_address(const entry *first, const entry *end, uintptr_t top) {
    while (end != first) {
        end--;
        bool points_up_the_stack = is_within(end->word, end->slot, top - end->slot);
        if (!points_up_the_stack && !scfw_is_exception_return(end->word))
            return end->word;
    }
    return 0;
}

static uint8_t *put_link_register(const scfw_config *config, uint8_t *out, uintptr_t pc,
                                  uintptr_t link) {
    uintptr_t encoded = LINK_NOT_CODE;
    if (scfw_is_return_address(config, link))
        encoded = LINK_FIRST_STEP + code_step(pc, link);
    else if (scfw_is_exception_return(link))
        encoded = LINK_EXCEPTION_RETURN;
    return put_varint(out, encoded);
}

static uintptr_t encoded_frame_pointer(const scfw_context *context, uintptr_t top) {
    uintptr_t above_sp = context->frame - context->sp;
    if (!is_within(context->frame, context->sp, top - context->sp) || above_sp % SCFW_WORD != 0)
        return FRAME_NOT_IN_STACK;
    return FRAME_AT_SP + above_sp / SCFW_WORD;
}

static uint8_t *put_registers(const scfw_config *config, const scfw_context *context, uint8_t *out,
                              uintptr_t last_code, const uintptr_t *last_slot, uintptr_t top) {
    out = put_varint(out, ((uintptr_t)last_slot - context->sp) / SCFW_WORD);
    out = put_varint(out, code_step(last_code, context->pc));
    out = put_link_register(config, out, context->pc, context->link);
    out = put_varint(out, encoded_frame_pointer(context, top));
    if (!SCFW_CORTEX_M)
        out = put_link_register(config, out, context->pc, context->second_link);
    return out;
}

/* In a Cortex-M handler every word is a candidate, since it may be EXC_RETURN. */
static uintptr_t candidate_reach(const scfw_context *context, const uintptr_t *top) {
    if (SCFW_CORTEX_M && context->in_interrupt)
        return UINTPTR_MAX;
    return (uintptr_t)top - context->sp;
}

static uint8_t *put_sparse(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                           uint8_t *out, const uint8_t *limit) {
    scfw_compact *recording = sampler->storage;
    const uintptr_t *top = scfw_scan_end(sampler->config, context, &kind);
    stack_scan scan = {
        .config = sampler->config,
        .bottom = (const uintptr_t *)context->sp,
        .top = top,
        .code_start = recording->code_start,
        .code_size = recording->code_size,
        .reach = candidate_reach(context, top),
    };
    kind |= SCFW_KIND_SPARSE;

    /* Pass over the entries that the sample before had too. */
    entry *first = (entry *)recording->scratch;
    entry *known = first;
    if (top == recording->last_top && kind == recording->last_kind)
        known = skip_unchanged(&scan, first, first + recording->remembered);
    const uintptr_t *last_slot = known == first ? top : (const uintptr_t *)known[-1].slot;
    uintptr_t last_code = last_return_address(first, known, (uintptr_t)top);
    out = put_head(recording, out, (unsigned)(known - first), kind);

    const uintptr_t *slot = last_slot;
    for (;;) {
        slot = next_new_candidate(&scan, slot);
        if (!slot)
            break;
        uintptr_t word = *slot;
        word_type type = type_of_word(&scan, slot, word);
        if (type == WORD_NOT_KEPT)
            continue;
        if (out > limit)
            return NULL;

        out = put_varint(out, ((uintptr_t)(last_slot - slot) << WORD_TYPE_BITS) | type);
        if (type == WORD_STACK) {
            out = put_varint(out, (word - (uintptr_t)slot) / SCFW_WORD);
        } else if (type == WORD_CODE) {
            out = put_varint(out, code_step(last_code, word));
            last_code = word;
        }
        if (known < first + SCFW_SCRATCH_WORDS / ENTRY_WORDS) {
            known->slot = (uintptr_t)slot;
            known->word = word;
            known++;
        }
        last_slot = slot;
    }
    recording->remembered = (unsigned)(known - first);
    recording->last_top = top;

    if (out > limit)
        return NULL;
    out = put_byte(out, END_OF_ENTRIES);
    return put_registers(sampler->config, context, out, last_code, last_slot, (uintptr_t)top);
}

const scfw_stack_method scfw_sparse_stacks = {.encode = put_sparse};
