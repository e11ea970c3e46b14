/* Reads what a saved profile says about its captures: their rate, and the doubts. */
#ifndef SCFW_IMPORT_SAVED_HEALTH_H
#define SCFW_IMPORT_SAVED_HEALTH_H

#include "base/cbor_reader.h"
#include "stream/reader.h"

/* The value of a key in a map. Keys may come in any order. The result has failed if it is absent.
 */
cbor_reader saved_value(cbor_reader map, const char *key);

/* Reads an index of the file, and gives the profile's id for it. NO_ID if the reader has failed. */
id read_saved_index(cbor_reader *in, const id_list *known);

/* `samples` are the file's, and go to the profile with their rate. Sets *is_malformed if the file
 * is why it fails. */
bool read_saved_health(const reader_input *input, cbor_reader file, rate_group *samples,
                       bool *is_malformed);

#endif
