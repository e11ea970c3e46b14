/* Encodes the registers and the stack words from which the host finds the call stack.
 *
 * The stack is scanned from its top down to SP. A word is kept, as an entry, if it is a return
 * address, EXC_RETURN, or a pointer up the stack, which may be a saved frame pointer. */
#include "compact_encode.h"
#include "stack_hash.h"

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
    /* One span of values around all that may be kept. It rules out most words at once. */
    uintptr_t span_start, span_size;
} stack_scan;

/* Whether start <= value <= start + size. Below `start` the difference wraps around to a huge
 * number, which saves a comparison and a branch for every word of the stack. */
__attribute__((always_inline)) static inline bool is_within(uintptr_t value, uintptr_t start,
                                                            uintptr_t size) {
    return value - start <= size;
}

/* Not inlined, so that the loops over the stack keep their values in registers. */
__attribute__((noinline)) static bool is_return_address(const scfw_config *config, uintptr_t word) {
    return scfw_is_return_address(config, word);
}

static inline word_type type_of_word(const stack_scan *scan, const uintptr_t *slot,
                                     uintptr_t word) {
    if (word > (uintptr_t)slot && word <= (uintptr_t)scan->top)
        return word % SCFW_WORD == 0 ? WORD_STACK : WORD_NOT_KEPT;
    if (scfw_is_exception_return(word))
        return WORD_EXCEPTION_RETURN;
    if ((word & 1) != SCFW_THUMB_BIT)
        return WORD_NOT_KEPT;
    return is_return_address(scan->config, word) ? WORD_CODE : WORD_NOT_KEPT;
}

/* Whether no word below `slot`, down to `lowest`, is worth keeping. */
static inline bool keeps_nothing(const stack_scan *scan, const uintptr_t *slot,
                                 const uintptr_t *lowest) {
    uintptr_t span_start = scan->span_start;
    uintptr_t span_size = scan->span_size;
    while (slot != lowest) {
        slot--;
        uintptr_t word = *slot;
        if (is_within(word, span_start, span_size) &&
            type_of_word(scan, slot, word) != WORD_NOT_KEPT)
            return false;
    }
    return true;
}

/* Returns the first remembered entry that no longer describes the stack: its word has changed, or
 * a word above it is now worth keeping. */
__attribute__((noinline)) static entry *skip_unchanged(const stack_scan *scan, entry *known,
                                                       const entry *known_end,
                                                       scfw_block_set unchanged) {
    const uintptr_t *slot = scan->top; /* all from here up has been compared */
    while (known != known_end) {
        const uintptr_t *end_of_run = scfw_skip_blocks(unchanged, scan->top, slot);
        if (end_of_run != slot) {
            slot = end_of_run;
            while (known != known_end && known->slot >= (uintptr_t)slot)
                known++;
            continue;
        }
        const uintptr_t *known_slot = (const uintptr_t *)known->slot;
        if (known_slot < scan->bottom || *known_slot != known->word)
            break;
        if (!keeps_nothing(scan, slot, known_slot + 1))
            break;
        slot = known_slot;
        known++;
    }
    return known;
}

/* Returns the end of the remembered entries that this sample shares with the one before. */
static entry *find_shared_entries(scfw_compact *recording, const stack_scan *scan, unsigned kind) {
    entry *first = (entry *)recording->scratch;
    if (scan->top != recording->last_top) {
        scfw_forget_blocks(recording);
        return first;
    }
    scfw_block_set unchanged = scfw_find_unchanged_blocks(recording, scan->top, scan->bottom);
    if (kind != recording->last_kind)
        return first;
    return skip_unchanged(scan, first, first + recording->remembered, unchanged);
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
    if (is_return_address(config, link))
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

static void find_span(stack_scan *scan, const scfw_compact *recording,
                      const scfw_context *context) {
    uintptr_t start = recording->code_start;
    uintptr_t end = recording->code_end;
    if (context->sp < start)
        start = context->sp;
    if ((uintptr_t)scan->top > end)
        end = (uintptr_t)scan->top;
    scan->span_start = start;
    /* In a Cortex-M handler a word may be EXC_RETURN, which lies above all else. */
    scan->span_size = (SCFW_CORTEX_M && context->in_interrupt ? UINTPTR_MAX : end) - start;
}

/* Where the entries so far end. */
typedef struct {
    entry *known;
    const uintptr_t *slot;
    uintptr_t code; /* the last return address */
} last_entry;

/* Writes and remembers the entries below `last`, and moves it on. NULL if they pass `limit`. Not
 * inlined, and on copies of what it reads, so that its loop's values stay in registers. */
__attribute__((noinline)) static uint8_t *put_new_entries(const stack_scan *shared_scan,
                                                          last_entry *last,
                                                          const entry *known_limit, uint8_t *out,
                                                          const uint8_t *limit) {
    const stack_scan scan = {.config = shared_scan->config,
                             .bottom = shared_scan->bottom,
                             .top = shared_scan->top,
                             .span_start = shared_scan->span_start,
                             .span_size = shared_scan->span_size};
    entry *known = last->known;
    const uintptr_t *last_slot = last->slot;
    const uintptr_t *slot = last_slot;
    while (slot != scan.bottom) {
        slot--;
        uintptr_t word = *slot;
        if (!is_within(word, scan.span_start, scan.span_size))
            continue;
        word_type type = type_of_word(&scan, slot, word);
        if (type == WORD_NOT_KEPT)
            continue;
        if (out > limit)
            return NULL;

        uintptr_t words_down = ((uintptr_t)last_slot - (uintptr_t)slot) / SCFW_WORD;
        out = put_varint(out, (words_down << WORD_TYPE_BITS) | type);
        if (type == WORD_STACK) {
            out = put_varint(out, (word - (uintptr_t)slot) / SCFW_WORD);
        } else if (type == WORD_CODE) {
            out = put_varint(out, code_step(last->code, word));
            last->code = word;
        }
        if (known < known_limit) {
            known->slot = (uintptr_t)slot;
            known->word = word;
            known++;
        }
        last_slot = slot;
    }
    last->known = known;
    last->slot = last_slot;
    return out <= limit ? out : NULL;
}

static uint8_t *put_sparse(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                           uint8_t *out, const uint8_t *limit) {
    scfw_compact *recording = sampler->storage;
    const uintptr_t *top = scfw_scan_end(sampler->config, context, &kind);
    stack_scan scan;
    scan.config = sampler->config;
    scan.bottom = (const uintptr_t *)context->sp;
    scan.top = top;
    find_span(&scan, recording, context);
    kind |= SCFW_KIND_SPARSE;

    entry *first = (entry *)recording->scratch;
    entry *known = find_shared_entries(recording, &scan, kind);
    last_entry last = {
        .known = known,
        .slot = known == first ? top : (const uintptr_t *)known[-1].slot,
        .code = last_return_address(first, known, (uintptr_t)top),
    };
    out = put_head(recording, out, (unsigned)(known - first), kind);
    out = put_new_entries(&scan, &last, first + SCFW_SCRATCH_WORDS / ENTRY_WORDS, out, limit);
    if (!out)
        return NULL;
    recording->remembered = (unsigned)(last.known - first);
    recording->last_top = top;

    out = put_byte(out, END_OF_ENTRIES);
    return put_registers(sampler->config, context, out, last.code, last.slot, (uintptr_t)top);
}

static uint8_t *put_sparse_sample(const scfw_sampler *sampler, const scfw_context *context,
                                  unsigned kind, uint8_t *out, const uint8_t *limit) {
    return scfw_put_stacks(put_sparse, sampler, context, kind, out, limit);
}

const scfw_stack_method scfw_sparse_stacks = {.encode = put_sparse_sample};
