/* Makes doubts of the notes that `record` has left in a log. base/run_note.h shows one. */
#ifndef SCFW_CAPTURE_LOG_RUN_NOTES_H
#define SCFW_CAPTURE_LOG_RUN_NOTES_H

#include "stream/reader.h"

bool is_run_note(span line);
/* A note is about the dump before it, and is left out if --dump leaves that out. */
bool add_run_note(doubt_list *notes, const reader_input *input, span line, uint64_t line_number);

#endif
