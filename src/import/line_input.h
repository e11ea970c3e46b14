/* Hands the lines of a text input to its reader, one by one as they become whole. */
#ifndef SCFW_IMPORT_LINE_INPUT_H
#define SCFW_IMPORT_LINE_INPUT_H

#include "base/splitter.h"

/* Returns false to stop the reading. */
typedef bool line_handler(void *reader, span line);

bool feed_lines(line_splitter *lines, span bytes, line_handler *handle, void *reader);
/* Hands on what is left, which may be a line without a line end. */
bool finish_lines(line_splitter *lines, line_handler *handle, void *reader);

#endif
