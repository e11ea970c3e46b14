#include "capture/printbuf/buffer_image.h"

#include "base/cursor.h"
#include "capture/printbuf/framer.h"

#include <inttypes.h>

/* As in target/include/scfw_printbuf.h. */
enum { MAGIC = 0x77666373, LAYOUT_VERSION = 1, HEADER_SIZE = 24 };

typedef struct {
    uint64_t version, word_size, capacity, used, dropped;
    cursor words;
} buffer_header;

static bool parse_header(cursor bytes, buffer_header *header) {
    uint64_t magic = cursor_uint(&bytes, 4), inverted_magic = cursor_uint(&bytes, 4);
    if (magic != MAGIC || inverted_magic != (uint32_t)~MAGIC)
        return false;
    header->version = cursor_uint(&bytes, 2);
    header->word_size = cursor_uint(&bytes, 2);
    header->capacity = cursor_uint(&bytes, 4);
    header->used = cursor_uint(&bytes, 4);
    header->dropped = cursor_uint(&bytes, 4);
    header->words = (cursor){bytes.at, bytes.left, true, false};
    return !bytes.overrun && header->version && (header->word_size == 4 || header->word_size == 8);
}

static bool find_header(span bytes, buffer_header *header) {
    for (; bytes.size >= HEADER_SIZE; bytes = span_from(bytes, 4))
        if ((*bytes.at == 's' || *bytes.at == 'w') &&
            parse_header((cursor){(const uint8_t *)bytes.at, bytes.size, *bytes.at == 'w', false},
                         header))
            return true;
    return false;
}

static bool is_buffer_image(const input_head *head) {
    buffer_header header;
    return find_header(head->bytes, &header);
}

static bool read_buffer(reader_input *reading, buffer_header *header) {
    if (header->version > LAYOUT_VERSION)
        return diag_fail(reading->log, SCFW_BAD_INPUT,
                         "%s: the buffer has layout version %" PRIu64
                         ", and this program reads version %d; update stackcollapse-fw",
                         reading->file, header->version, LAYOUT_VERSION);
    if (header->used > header->capacity)
        return diag_fail(
            reading->log, SCFW_BAD_INPUT,
            "%s: the buffer's header is damaged; halt the target and copy the buffer again",
            reading->file);
    dump_info dump;
    framer frames = {0};
    if (reading->options.wanted_dump == LAST_DUMP)
        reading->options.wanted_dump = 1;
    bool wanted = number_next_dump(reading, 0, &dump);
    bool ok = framer_begin(&frames, reading, &dump, wanted);
    frames.overflowed = header->dropped != 0;
    frames.declared = header->used;
    /* In a warning, a word's number stands where a log has its line. */
    for (uint64_t i = 0; ok && i < header->used && header->words.left >= header->word_size; i++)
        ok = framer_add(&frames, cursor_uint(&header->words, (size_t)header->word_size), i + 1,
                        false);
    ok = ok && framer_end(&frames);
    framer_free(&frames);
    return ok;
}

static bool read_buffer_image(reader_input *reading, span bytes) {
    buffer_header header;
    return find_header(bytes, &header) && read_buffer(reading, &header);
}

const input_format buffer_image_format = {
    .holds_addresses = true,
    .recognises = is_buffer_image,
    .read_whole = read_buffer_image,
};
