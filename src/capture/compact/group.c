/* docs/compact-format.md specifies each field, under "Groups". */
#include "capture/compact/group.h"

#include "capture/compact/timing.h"
#include "stream/system_call.h"

#include <string.h>

/* A sample's first byte: twice the entries kept from the sample before, plus this. */
enum { HEAD_HAS_KIND = 1, HEAD_KEPT_SHIFT = 1 };
/* Its kind: SAMPLE_TARGET_FLAGS, this bit, and the thread's number above them. */
enum { KIND_SPARSE = 1 << 4, KIND_THREAD_SHIFT = 5 };
/* Above that number: this stack made a system call, and the kernel's follows. */
enum { KIND_CALLER = 1 << 13 };
/* In version 2, each of a group's first whole samples has a head by which later ones repeat it. */
enum { FIRST_REPEAT_HEAD = 224, ORIGINAL_LIMIT = FIRST_ITEM_HEAD - FIRST_REPEAT_HEAD };
/* A sparse entry's key: its type, and above that the words down from the entry before. */
enum { ENTRY_TYPE_MASK = 3, ENTRY_DISTANCE_SHIFT = 2 };
enum { WORD_CODE, WORD_STACK, WORD_EXCEPTION_RETURN };
/* A link register: one of the first two, or LINK_STEP plus the step from the PC. */
enum { LINK_NOTHING, LINK_EXCEPTION_RETURN, LINK_STEP };

enum {
    MACHINE_ARM = 40,              /* the one machine whose samples have no second link register */
    LARGEST_STACK_WORDS = 1 << 24, /* keeps every stack address within SNAPSHOT_STACK_REACH */
    GROUP_LIMIT = 255,             /* the target counts a group's samples in one byte */
};

/* A walked entry has only a value. */
typedef struct {
    uint64_t depth; /* in words, down from the stack's top */
    uint64_t value;
    uint64_t last_code; /* the latest return address up to here, from which the next one steps */
} entry;

typedef struct {
    cursor in; /* `overrun` stands for any malformed field */
    uint64_t word_size, address_mask;
    bool has_second_link, has_time;
    group_timing timing;
    const uint8_t *originals[ORIGINAL_LIMIT];
    size_t original_count;
    uint64_t kind; /* of the sample at hand, as are the entries, root first */
    size_t count;
    entry entries[DEPTH_LIMIT];
} group_decoder;

/* An even step goes up, and an odd one is the complement of a step down. */
static uint64_t code_after(const group_decoder *decoder, uint64_t from, uint64_t step) {
    uint64_t without_thumb_bit = from & ~(uint64_t)1;
    uint64_t distance = step % 2 ? ~step : step;
    return (without_thumb_bit + distance) & decoder->address_mask;
}

static uint64_t stack_address(const group_decoder *decoder, uint64_t depth) {
    return SNAPSHOT_STACK_TOP - depth * decoder->word_size;
}

static uint64_t read_word_count(group_decoder *decoder) {
    return cursor_varint(&decoder->in) % LARGEST_STACK_WORDS;
}

static entry last_entry(const group_decoder *decoder) {
    return decoder->count ? decoder->entries[decoder->count - 1] : (entry){0};
}

static entry read_sparse_entry(group_decoder *decoder, uint64_t key) {
    uint64_t distance = key >> ENTRY_DISTANCE_SHIFT;
    entry next = last_entry(decoder);
    next.depth += MIN(distance, LARGEST_STACK_WORDS);
    if (!distance || next.depth >= LARGEST_STACK_WORDS)
        decoder->in.overrun = true;
    switch (key & ENTRY_TYPE_MASK) {
    case WORD_CODE:
        next.value = code_after(decoder, next.last_code, cursor_varint(&decoder->in));
        next.last_code = next.value;
        break;
    case WORD_STACK:
        next.value = stack_address(decoder, next.depth - read_word_count(decoder));
        break;
    case WORD_EXCEPTION_RETURN:
        next.value = SNAPSHOT_EXCEPTION_RETURN;
        break;
    default:
        decoder->in.overrun = true;
    }
    return next;
}

/* The key is the step plus 1, since 0 ends the list. */
static entry read_walked_entry(const group_decoder *decoder, uint64_t key) {
    return (entry){.value = code_after(decoder, last_entry(decoder).value, key - 1)};
}

static void read_entries(group_decoder *decoder) {
    for (;;) {
        uint64_t key = cursor_varint(&decoder->in);
        if (key && decoder->count == DEPTH_LIMIT)
            decoder->in.overrun = true;
        if (!key || decoder->in.overrun)
            return;
        bool is_sparse = decoder->kind & KIND_SPARSE;
        entry next = is_sparse ? read_sparse_entry(decoder, key) : read_walked_entry(decoder, key);
        decoder->entries[decoder->count] = next;
        decoder->count++;
    }
}

static uint64_t read_link_register(group_decoder *decoder, uint64_t pc) {
    uint64_t code = cursor_varint(&decoder->in);
    if (code == LINK_NOTHING)
        return SNAPSHOT_NOTHING;
    if (code == LINK_EXCEPTION_RETURN)
        return SNAPSHOT_EXCEPTION_RETURN;
    return code_after(decoder, pc, code - LINK_STEP);
}

/* 0 if it is not in the stack, else 1 plus the words above SP. */
static uint64_t read_frame_pointer(group_decoder *decoder, uint64_t sp) {
    uint64_t code = read_word_count(decoder);
    return code ? sp + (code - 1) * decoder->word_size : SNAPSHOT_NOTHING;
}

static snapshot_registers read_registers(group_decoder *decoder) {
    entry last = last_entry(decoder);
    snapshot_registers registers = {.second_link_register = SNAPSHOT_NOTHING};
    registers.sp = stack_address(decoder, last.depth + read_word_count(decoder));
    registers.pc = code_after(decoder, last.last_code, cursor_varint(&decoder->in));
    registers.link_register = read_link_register(decoder, registers.pc);
    registers.frame_pointer = read_frame_pointer(decoder, registers.sp);
    if (decoder->has_second_link)
        registers.second_link_register = read_link_register(decoder, registers.pc);
    return registers;
}

static bool store_snapshot(group_decoder *decoder, uint32_t caller_flags, sample_store *store) {
    /* One to spare, so that an empty stack too has an array to point into. */
    if (!VEC_RESERVE(&store->stack_words, decoder->count + 1))
        return false;
    stack_word *words = store->stack_words.at + store->stack_words.count;
    for (size_t i = 0; i < decoder->count; i++) {
        const entry *kept = &decoder->entries[decoder->count - 1 - i];
        words[i] =
            (stack_word){.address = stack_address(decoder, kept->depth), .value = kept->value};
    }
    store->stack_words.count += decoder->count;
    stack_snapshot snapshot = {.registers = read_registers(decoder),
                               .word_count = decoder->count,
                               .caller_flags = caller_flags};
    return VEC_PUSH(&store->snapshots, snapshot);
}

/* Puts them before the store's last `outer_count` addresses, which are of the same sample. */
static bool store_addresses(group_decoder *decoder, size_t outer_count, sample_store *store) {
    if (!decoder->count || decoder->count + outer_count > DEPTH_LIMIT) {
        decoder->in.overrun = true;
        return true;
    }
    if (!VEC_RESERVE(&store->addresses, decoder->count))
        return false;
    uint64_t *addresses = store->addresses.at + store->addresses.count - outer_count;
    if (outer_count)
        memmove(addresses + decoder->count, addresses, outer_count * sizeof *addresses);
    for (size_t i = 0; i < decoder->count; i++)
        addresses[i] = decoder->entries[decoder->count - 1 - i].value;
    store->addresses.count += decoder->count;
    return true;
}

static void read_kind(group_decoder *decoder, unsigned head) {
    uint64_t kind = head & HEAD_HAS_KIND ? cursor_varint(&decoder->in) : decoder->kind;
    size_t kept = (size_t)(head >> HEAD_KEPT_SHIFT);
    bool changes_method = (kind & KIND_SPARSE) != (decoder->kind & KIND_SPARSE);
    size_t available = changes_method ? 0 : decoder->count;
    uint64_t thread = (kind & ~(uint64_t)KIND_CALLER) >> KIND_THREAD_SHIFT;
    if (kept > available || thread >= RECORDING_THREAD_LIMIT) {
        decoder->in.overrun = true;
        return;
    }
    decoder->kind = kind;
    decoder->count = kept;
}

/* The stack that made a system call. All is 0 in any other sample. */
typedef struct {
    uint32_t flags;
    size_t address_count; /* with the word that divides them from the kernel's */
} stored_caller;

static bool store_caller(group_decoder *decoder, sample_store *store, stored_caller *caller) {
    caller->flags = decoder->kind & SAMPLE_TARGET_FLAGS;
    if (decoder->kind & KIND_SPARSE)
        return store_snapshot(decoder, 0, store);
    caller->address_count = 1 + decoder->count;
    if (!VEC_PUSH(&store->addresses, CALLER_FOLLOWS | caller->flags))
        return false;
    return store_addresses(decoder, 0, store);
}

/* Goes on to the entries of the kernel's stack, which has the caller's method and no caller. */
static bool decode_caller(group_decoder *decoder, sample_store *store, stored_caller *caller) {
    uint64_t method = decoder->kind & KIND_SPARSE;
    read_entries(decoder);
    if (!store_caller(decoder, store, caller))
        return false;
    read_kind(decoder, (unsigned)cursor_uint(&decoder->in, 1));
    if ((decoder->kind & (KIND_SPARSE | KIND_CALLER)) != method)
        decoder->in.overrun = true;
    return true;
}

/* `decoded` comes with what all of the group's samples share. */
static bool decode_sample(group_decoder *decoder, recording *described, sample decoded,
                          sample_store *store, group_summary *summary) {
    stored_caller caller = {0};
    bool is_in_system_call = decoder->kind & KIND_CALLER;
    if (is_in_system_call && !decode_caller(decoder, store, &caller))
        return false;
    if (decoder->in.overrun)
        return true;
    read_entries(decoder);
    size_t thread = (size_t)(decoder->kind >> KIND_THREAD_SHIFT);
    if (thread) {
        decoded.thread = recording_thread_name(described, thread);
        if (!decoded.thread)
            return false;
        if (!described->thread_names[thread])
            summary->lacks_name = true;
    }
    decoded.flags = decoder->kind & SAMPLE_TARGET_FLAGS;
    if (is_in_system_call)
        decoded.flags |= SAMPLE_IN_SYSTEM_CALL;
    bool is_sparse = decoder->kind & KIND_SPARSE;
    decoded.depth = is_sparse ? 0 : (uint32_t)(decoder->count + caller.address_count);
    bool is_stored = is_sparse ? store_snapshot(decoder, caller.flags, store)
                               : store_addresses(decoder, caller.address_count, store);
    if (!is_stored)
        return false;
    if (decoder->has_time)
        read_interval(&decoder->timing, &decoder->in, &decoded);
    return VEC_PUSH(&store->samples, decoded);
}

/* The bytes of an original that a repeat stands for. Its head has just been read. */
static span read_repeated_bytes(group_decoder *decoder, unsigned head) {
    const uint8_t *repeat_start = decoder->in.at - 1;
    size_t number = head - FIRST_REPEAT_HEAD;
    uint64_t size = cursor_varint(&decoder->in);
    if (number < decoder->original_count) {
        const uint8_t *original = decoder->originals[number];
        if (size <= (size_t)(repeat_start - original))
            return (span){.at = (const char *)original, .size = (size_t)size};
    }
    decoder->in.overrun = true;
    return (span){0};
}

static bool decode_repeat(group_decoder *decoder, unsigned head, recording *described,
                          sample decoded, sample_store *store, group_summary *summary) {
    span repeated = read_repeated_bytes(decoder, head);
    if (decoder->in.overrun)
        return true;
    /* Where the sample ends shows only in decoding it, so all the rest of the group is copied. */
    cursor rest = decoder->in;
    text *whole = &store->spelled_out;
    whole->count = 0;
    text_append(whole, repeated.at, repeated.size);
    text_append(whole, rest.at, rest.left);
    if (whole->failed)
        return false;

    decoder->in = (cursor){.at = (const uint8_t *)whole->at, .left = whole->count};
    read_kind(decoder, (unsigned)cursor_uint(&decoder->in, 1));
    bool ok = decode_sample(decoder, described, decoded, store, summary);

    /* Go on in the group itself, after the bytes that the sample took from it. */
    bool ends_inside_repeated_bytes = decoder->in.left > rest.left;
    if (decoder->in.overrun || ends_inside_repeated_bytes)
        rest.overrun = true;
    else
        cursor_take(&rest, rest.left - decoder->in.left);
    decoder->in = rest;
    return ok;
}

static void note_original(group_decoder *decoder, const uint8_t *start) {
    if (*start != HEAD_HAS_KIND || decoder->original_count == ORIGINAL_LIMIT)
        return;
    decoder->originals[decoder->original_count] = start;
    decoder->original_count++;
}

static bool decode_next(group_decoder *decoder, recording *described, const sample *shared,
                        sample_store *store, group_summary *summary) {
    note_original(decoder, decoder->in.at);
    unsigned head = (unsigned)cursor_uint(&decoder->in, 1);
    bool is_sample = true;
    bool ok;
    if (decoder->has_time && head >= FIRST_ITEM_HEAD) {
        ok = read_item(&decoder->timing, head, &decoder->in, *shared, store, &is_sample);
    } else if (decoder->has_time && head >= FIRST_REPEAT_HEAD) {
        ok = decode_repeat(decoder, head, described, *shared, store, summary);
    } else {
        read_kind(decoder, head);
        ok = decode_sample(decoder, described, *shared, store, summary);
    }
    if (is_sample)
        summary->sample_count++;
    if (summary->sample_count > GROUP_LIMIT)
        decoder->in.overrun = true;
    return ok;
}

/* Field by field, since zeroing the entries would take longer than decoding the group. */
static void start_decoder(group_decoder *decoder, span bytes, const recording *described) {
    bool is_wide = described->numbers[FIELD_WORD_SIZE] == sizeof(uint64_t);
    decoder->in = (cursor){.at = (const uint8_t *)bytes.at, .left = bytes.size};
    decoder->word_size = is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
    decoder->address_mask = is_wide ? UINT64_MAX : UINT32_MAX;
    /* The format's rule, for any machine: it must not follow what our decoders know of one. */
    decoder->has_second_link = described->numbers[FIELD_MACHINE] != MACHINE_ARM;
    decoder->has_time = recording_has_time(described);
    decoder->timing = timing_at_group_start(described);
    decoder->original_count = 0;
    decoder->kind = 0;
    decoder->count = 0;
}

bool decode_group(span bytes, recording *described, sample_store *store, group_summary *summary) {
    group_decoder decoder;
    start_decoder(&decoder, bytes, described);
    sample shared = blank_sample();
    shared.cpu = (uint32_t)described->numbers[FIELD_CPU];
    shared.period_ns = recording_period_ns(described);
    store_level before = store_level_of(store);
    *summary = (group_summary){0};
    while (decoder.in.left && !decoder.in.overrun)
        if (!decode_next(&decoder, described, &shared, store, summary))
            return false;
    if (decoder.in.overrun) {
        store_roll_back(store, before);
        *summary = (group_summary){0};
        return true;
    }
    if (decoder.timing.lacks_mark_name)
        summary->lacks_name = true;
    summary->time = (time_span){.start = decoder.timing.start, .end = decoder.timing.now};
    described->latest_time = decoder.timing.now;
    return true;
}
