/* Has compact_cbor.h write into the piece that the real-time console prints next. */
#ifndef SCFW_TARGET_SRC_TIMED_PIECES_H
#define SCFW_TARGET_SRC_TIMED_PIECES_H

#include "compact_cbor.h"
#include "timed.h"

static void put_byte(printer *out, unsigned value) {
    out->head[out->head_size] = (uint8_t)value;
    out->head_size++;
}

/* This ends a piece. */
static void put_span(printer *out, const uint8_t *bytes, size_t size) {
    out->span = bytes;
    out->span_size = size;
}

/* The line before has been finished already. */
static void prepare_for_record(printer *out) {
    out->line.continues_record = false;
}

#endif
