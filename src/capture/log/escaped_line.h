/* Undoes the backslash escapes of a JSON logger, or of Python's repr.
 *
 * One string can hold several of the target's lines. Each then becomes a line of its own, with the
 * text around the string, so that all are decorated alike:
 *
 *     {"dut": 1, "msg": "one\r\ntwo\/three\r\n"}   ->   {"dut": 1, "msg": "one"}
 *                                                       {"dut": 1, "msg": "two/three"} */
#ifndef SCFW_CAPTURE_LOG_ESCAPED_LINE_H
#define SCFW_CAPTURE_LOG_ESCAPED_LINE_H

#include "base/text.h"

/* Starts zeroed; free `plain.at` when done. The spans lie in the line. */
typedef struct {
    span before, after; /* the string, with its quotes */
    span rest;          /* of the string; empty when all its lines have been taken */
    text plain;
} escaped_line;

/* `line` is not empty, and is borrowed until `rest` is. */
void escaped_line_start(escaped_line *escaped, span line);
/* The result lasts until the next call. Check `plain.failed`. */
span escaped_line_next(escaped_line *escaped);

#endif
