#include "capture/printbuf/buffer_image.h"

#include "base/cursor.h"
#include "capture/printbuf/framer.h"

#include <inttypes.h>

/* As in target/include/scfw_printbuf.h. */
enum {
    MAGIC = 0x77666373, /* "scfw" on a little-endian target, "wfcs" on a big-endian one */
    LAYOUT_VERSION = 1,
};

typedef struct {
    uint64_t version, word_size;
    uint64_t capacity, used; /* in words */
    uint64_t dropped;        /* samples that found the buffer full */
    const char *start;       /* of the header */
    cursor words;
} buffer_header;

static bool parse_header(span bytes, buffer_header *header) {
    bool is_big_endian = bytes.at[0] == 'w';
    cursor fields = {
        .at = (const uint8_t *)bytes.at, .left = bytes.size, .big_endian = is_big_endian};
    uint64_t magic = cursor_uint(&fields, sizeof(uint32_t));
    uint64_t inverted_magic = cursor_uint(&fields, sizeof(uint32_t));
    if (magic != MAGIC || inverted_magic != (uint32_t)~MAGIC)
        return false;
    header->start = bytes.at;
    header->version = cursor_uint(&fields, sizeof(uint16_t));
    header->word_size = cursor_uint(&fields, sizeof(uint16_t));
    header->capacity = cursor_uint(&fields, sizeof(uint32_t));
    header->used = cursor_uint(&fields, sizeof(uint32_t));
    header->dropped = cursor_uint(&fields, sizeof(uint32_t));
    header->words = (cursor){.at = fields.at, .left = fields.left, .big_endian = true};
    if (fields.overrun || !header->version)
        return false;
    return header->word_size == sizeof(uint32_t) || header->word_size == sizeof(uint64_t);
}

static bool find_header_after(span bytes, const char *magic, buffer_header *header) {
    for (const char *start = span_find(bytes, magic); start; start = span_find(bytes, magic)) {
        if (parse_header(span_from(bytes, (size_t)(start - bytes.at)), header))
            return true;
        bytes = span_after(bytes, start);
    }
    return false;
}

/* The copy may start at any address. */
static bool find_header(span bytes, buffer_header *header) {
    return find_header_after(bytes, "scfw", header) || find_header_after(bytes, "wfcs", header);
}

static bool is_buffer_image(const input_head *head) {
    buffer_header header;
    return find_header(head->bytes, &header);
}

static bool check_header(const reader_input *input, const buffer_header *header) {
    if (header->version > LAYOUT_VERSION)
        return diag_fail(input->log, SCFW_BAD_INPUT,
                         "%s: the buffer has layout version %" PRIu64
                         ", and this program reads version %d; update stackcollapse-fw",
                         input->file, header->version, LAYOUT_VERSION);
    if (header->used > header->capacity)
        return diag_fail(
            input->log, SCFW_BAD_INPUT,
            "%s: the buffer's header is damaged; halt the target and copy the buffer again",
            input->file);
    return true;
}

static bool read_words(reader_input *input, buffer_header *header, framer *frames) {
    dump_start start = {
        .declared_words = header->used,
        .unbuffered = {.overflowed = header->dropped != 0, .without_room = header->dropped}};
    start.is_wanted = number_next_dump(input, 0, &start.dump);
    if (!framer_begin(frames, input, &start))
        return false;
    size_t word_size = (size_t)header->word_size;
    uint64_t count = MIN(header->used, header->words.left / word_size);
    /* In a warning, a word's number stands where a log has its line. */
    for (uint64_t number = 1; number <= count; number++) {
        uint64_t word = cursor_uint(&header->words, word_size);
        if (!framer_add(frames, word, number))
            return false;
    }
    return framer_end(frames);
}

/* One copy has one byte order. */
static bool find_next_header(const buffer_header *header, buffer_header *next) {
    span rest = {.at = (const char *)header->words.at, .size = header->words.left};
    return find_header_after(rest, *header->start == 'w' ? "wfcs" : "scfw", next);
}

static uint64_t count_buffers(buffer_header header) {
    uint64_t count = 1;
    buffer_header next;
    while (find_next_header(&header, &next)) {
        header = next;
        count++;
    }
    return count;
}

static bool read_buffer(reader_input *input, buffer_header header, framer *frames) {
    bool is_readable = header.version <= LAYOUT_VERSION && header.used <= header.capacity;
    if (is_readable)
        return read_words(input, &header, frames);
    dump_info lost;
    if (number_next_dump(input, 0, &lost))
        note_unknown_loss(input, &lost, "its buffer's header is damaged");
    return true;
}

static bool read_buffers(reader_input *input, buffer_header header, framer *frames) {
    buffer_header next;
    while (find_next_header(&header, &next)) {
        /* Copies that were joined may each have been cut short. */
        header.words.left = (size_t)(next.start - (const char *)header.words.at);
        if (!read_buffer(input, header, frames))
            return false;
        header = next;
    }
    return read_buffer(input, header, frames);
}

static bool read_buffer_image(reader_input *input, span bytes) {
    buffer_header first;
    if (!find_header(bytes, &first))
        return false;
    if (!check_header(input, &first))
        return false;
    if (input->options.wanted_dump == LAST_DUMP)
        input->options.wanted_dump = count_buffers(first);
    framer frames = {0};
    bool ok = read_buffers(input, first, &frames);
    framer_free(&frames);
    return ok;
}

const input_format buffer_image_format = {
    .holds_addresses = true,
    .recognises = is_buffer_image,
    .read_whole = read_buffer_image,
};
