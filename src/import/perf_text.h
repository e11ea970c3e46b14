/* Linux perf's text as input, folded the way stackcollapse-perf.pl folds it. */
#ifndef SCFW_IMPORT_PERF_TEXT_H
#define SCFW_IMPORT_PERF_TEXT_H

#include "base/lines.h"
#include "import/perf_line.h"
#include "profile/profile.h"

typedef struct {
    bool shows_pid, shows_tid, keeps_addresses;
    /* May replace the frame's name and offset, with a name that lasts until its next call. */
    bool (*rename)(void *context, perf_frame *frame, bool is_kernel, bool is_return);
    void *context;
} perf_options;

bool read_perf_text(line_reader *lines, const perf_options *options, profile *model);

#endif
