/* Tells folded text from a log by its first lines. */
#ifndef SCFW_IMPORT_FOLDED_HEAD_H
#define SCFW_IMPORT_FOLDED_HEAD_H

#include "stream/reader.h"

bool looks_folded(const input_head *head);

#endif
