/* Notices that a log's last recording was started and never printed, as when the board has hung. */
#ifndef SCFW_CAPTURE_LOG_UNPRINTED_H
#define SCFW_CAPTURE_LOG_UNPRINTED_H

#include "capture/label.h"
#include "stream/reader.h"

/* Our sampler's latest "scfw: recording". Starts zeroed. */
typedef struct {
    uint64_t line; /* 0 once a compact line has followed */
    line_label label;
} recording_start;

void note_any_recording_start(recording_start *start, span line, uint64_t number);
/* For each compact line, whole or not. */
void note_recording_output(recording_start *start, const line_label *label);
/* At the log's end. 0 if something of a dump has followed the start. */
uint64_t unprinted_start_line(const recording_start *start, const reader_input *input);

/* `line` is where the recording starts. The refusal is for --dump last, and returns false. */
bool refuse_unprinted_recording(const reader_input *input, uint64_t line, const char *command);
bool doubt_unprinted_recording(const reader_input *input, uint64_t line);

#endif
