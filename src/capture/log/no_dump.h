/* Says why a file that was read as a log holds no dump. */
#ifndef SCFW_CAPTURE_LOG_NO_DUMP_H
#define SCFW_CAPTURE_LOG_NO_DUMP_H

#include "stream/reader.h"

bool looks_binary(span head);
/* Returns false. `damaged_lines` counts the compact lines with a wrong checksum. */
bool refuse_without_dump(const reader_input *input, uint64_t damaged_lines);

#endif
