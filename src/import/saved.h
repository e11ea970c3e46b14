/* Reads a profile that `-o profile.cbor` saved. */
#ifndef SCFW_IMPORT_SAVED_H
#define SCFW_IMPORT_SAVED_H

#include "stream/reader.h"

extern const input_format saved_format;

#endif
