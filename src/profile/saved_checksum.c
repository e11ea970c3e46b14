#include "profile/saved_checksum.h"

#include "profile/saved_format.h"

#include <limits.h>
#include <zlib.h>

/* A map whose size has 16 bits, and the high byte of that size. */
static const char head[] = SELF_DESCRIBED_CBOR_BYTES "\xb9\x00";
/* The key, a number of 64 bits, and the high half of that number. The CRC follows. */
static const char tail[] = "\x68"
                           "checksum"
                           "\x1b\x00\x00\x00\x00";

enum { HEAD_SIZE = sizeof head - 1, TAIL_SIZE = sizeof tail - 1, CRC_SIZE = sizeof(uint32_t) };

static uint32_t crc_with(uint32_t crc, const void *bytes, size_t size) {
    return (uint32_t)crc32_z(crc, bytes, size);
}

/* CBOR puts the highest byte first. */
static void encode_crc(uint32_t crc, uint8_t bytes[CRC_SIZE]) {
    for (size_t i = 0; i < CRC_SIZE; i++)
        bytes[i] = (uint8_t)(crc >> (CRC_SIZE - 1 - i) * CHAR_BIT);
}

static bool pass_on(void *self, const void *bytes, size_t size) {
    checksummed_output *output = self;
    output->crc = crc_with(output->crc, bytes, size);
    text_append(output->out, bytes, size);
    return !output->out->failed;
}

void checksummed_start(checksummed_output *output, text *out, uint8_t keys) {
    *output =
        (checksummed_output){.content = {.sink = pass_on, .sink_context = output}, .out = out};
    text_append(&output->content, head, HEAD_SIZE);
    text_char(&output->content, (char)(keys + 1));
}

bool checksummed_finish(checksummed_output *output) {
    text_append(&output->content, tail, TAIL_SIZE);
    bool ok = text_flush(&output->content);
    free(output->content.at);
    uint8_t crc[CRC_SIZE];
    encode_crc(output->crc, crc);
    text_append(output->out, crc, sizeof crc);
    return ok;
}

bool has_wrong_checksum(span file) {
    if (file.size < HEAD_SIZE + TAIL_SIZE + CRC_SIZE)
        return false;
    size_t covered = file.size - CRC_SIZE;
    bool has_head = memcmp(file.at, head, HEAD_SIZE) == 0;
    bool has_tail = memcmp(file.at + covered - TAIL_SIZE, tail, TAIL_SIZE) == 0;
    if (!has_head && !has_tail)
        return false;
    uint8_t crc[CRC_SIZE];
    encode_crc(crc_with(0, file.at, covered), crc);
    return memcmp(file.at + covered, crc, sizeof crc) != 0;
}
