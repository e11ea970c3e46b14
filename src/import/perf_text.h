/* Linux perf's text as input, folded the way stackcollapse-perf.pl folds it. */
#ifndef SCFW_IMPORT_PERF_TEXT_H
#define SCFW_IMPORT_PERF_TEXT_H

#include "stream/reader.h"

extern const input_format perf_text_format;

#endif
