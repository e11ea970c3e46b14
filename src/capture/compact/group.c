#include "capture/compact/group.h"

#include "base/cursor.h"

enum {
    KIND_FLAGS = 15,
    KIND_SPARSE = 16,
    KIND_THREAD_SHIFT = 5,
    MACHINE_ARM = 40,
    LARGEST_STACK_WORDS = 1 << 24,
    GROUP_LIMIT = 255
};
enum { WORD_CODE, WORD_STACK, WORD_EXCEPTION_RETURN };

/* A walked frame has only a value. `depth` counts words down from the stack's top. */
typedef struct {
    uint64_t depth, value, last_code;
} entry;

typedef struct {
    cursor in;
    uint64_t word_size, address_mask, kind;
    bool has_second_link;
    size_t count;
    entry entries[DEPTH_LIMIT];
} group_decoder;

static uint64_t code_after(const group_decoder *state, uint64_t from, uint64_t step) {
    return ((from & ~(uint64_t)1) + (step & 1 ? ~step : step)) & state->address_mask;
}

static entry last_entry(const group_decoder *state) {
    return state->count ? state->entries[state->count - 1] : (entry){0};
}

static entry read_sparse_entry(group_decoder *state, uint64_t key) {
    entry next = last_entry(state);
    next.depth += MIN(key >> 2, LARGEST_STACK_WORDS);
    if ((key & 3) == WORD_CODE)
        next.value = next.last_code = code_after(state, next.last_code, cursor_varint(&state->in));
    else if ((key & 3) == WORD_STACK)
        next.value = SPARSE_STACK_TOP -
                     (next.depth - (cursor_varint(&state->in) & (LARGEST_STACK_WORDS - 1))) *
                         state->word_size;
    else
        next.value = SPARSE_EXCEPTION_RETURN;
    state->in.overrun |=
        key < 4 || (key & 3) > WORD_EXCEPTION_RETURN || next.depth >= LARGEST_STACK_WORDS;
    return next;
}

static void read_entries(group_decoder *state) {
    for (uint64_t key; (key = cursor_varint(&state->in)) &&
                       !(state->in.overrun |= state->count == DEPTH_LIMIT);) {
        entry next = state->kind & KIND_SPARSE
                         ? read_sparse_entry(state, key)
                         : (entry){.value = code_after(state, last_entry(state).value, key - 1)};
        state->entries[state->count++] = next;
    }
}

static uint64_t read_link(group_decoder *state, uint64_t pc) {
    uint64_t code = cursor_varint(&state->in);
    return code >= 2 ? code_after(state, pc, code - 2)
           : code    ? SPARSE_EXCEPTION_RETURN
                     : SPARSE_NOTHING;
}

static size_t fill_sparse(group_decoder *state, uint64_t *words) {
    entry last = last_entry(state);
    words[SPARSE_SP] =
        SPARSE_STACK_TOP -
        (last.depth + (cursor_varint(&state->in) & (LARGEST_STACK_WORDS - 1))) * state->word_size;
    words[SPARSE_PC] = code_after(state, last.last_code, cursor_varint(&state->in));
    words[SPARSE_LINK] = read_link(state, words[SPARSE_PC]);
    uint64_t frame = cursor_varint(&state->in) & (LARGEST_STACK_WORDS - 1);
    words[SPARSE_FRAME] =
        frame ? words[SPARSE_SP] + (frame - 1) * state->word_size : SPARSE_NOTHING;
    words[SPARSE_SECOND_LINK] =
        state->has_second_link ? read_link(state, words[SPARSE_PC]) : SPARSE_NOTHING;
    size_t size = SPARSE_REGISTER_COUNT;
    for (size_t i = state->count; i-- > 0;) {
        words[size++] = SPARSE_STACK_TOP - state->entries[i].depth * state->word_size;
        words[size++] = state->entries[i].value;
    }
    return size;
}

static bool decode_sample(group_decoder *state, word_list *out) {
    uint64_t head = cursor_uint(&state->in, 1),
             kind = head & 1 ? cursor_varint(&state->in) : state->kind;
    state->in.overrun |= head >> 1 > ((kind ^ state->kind) & KIND_SPARSE ? 0 : state->count) ||
                         kind >> KIND_THREAD_SHIFT >= RECORDING_THREAD_LIMIT;
    if (state->in.overrun)
        return true;
    state->kind = kind;
    state->count = (size_t)(head >> 1);
    read_entries(state);
    if (!VEC_RESERVE(out, 1 + SPARSE_REGISTER_COUNT + 2 * state->count))
        return false;
    uint64_t *sample = out->at + out->count;
    size_t size = kind & KIND_SPARSE ? fill_sparse(state, sample + 1) : state->count;
    for (size_t i = 0; !(kind & KIND_SPARSE) && i < size; i++)
        sample[1 + i] = state->entries[size - 1 - i].value;
    *sample = size | (kind & KIND_FLAGS) * SAMPLE_SCANNED |
              (kind & KIND_SPARSE ? SAMPLE_SPARSE : 0) |
              kind >> KIND_THREAD_SHIFT << SAMPLE_THREAD_SHIFT;
    state->in.overrun |= !size;
    out->count += size + 1;
    return true;
}

bool decode_group(span bytes, recording *facts, word_list *out, uint64_t *count) {
    group_decoder state;
    size_t start = out->count;
    state.in = (cursor){(const uint8_t *)bytes.at, bytes.size, false, false};
    state.word_size = facts->numbers[FIELD_WORD_SIZE] == 8 ? 8 : 4;
    state.address_mask = state.word_size == 8 ? UINT64_MAX : UINT32_MAX;
    state.has_second_link = facts->numbers[FIELD_MACHINE] != MACHINE_ARM;
    state.kind = state.count = 0;
    for (*count = 0; state.in.left && !state.in.overrun && *count < GROUP_LIMIT; ++*count) {
        if (!decode_sample(&state, out))
            return false;
        facts->highest_thread =
            MAX(facts->highest_thread, (size_t)(state.kind >> KIND_THREAD_SHIFT));
    }
    if (state.in.overrun || state.in.left) {
        out->count = start;
        *count = 0;
    }
    return true;
}
