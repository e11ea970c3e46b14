/* Corrects the format of an input whose head misleads: a log that starts with many lines like
 * folded text, and a copy of memory whose buffer lies far in. */
#ifndef SCFW_SESSION_BEYOND_HEAD_H
#define SCFW_SESSION_BEYOND_HEAD_H

#include "base/source.h"
#include "stream/reader.h"

/* Comes before the first source_read. `format` is what the head has shown. */
bool look_beyond_head(source *in, const input_format **format);

/* Sets *lacks if the source, which has not been read yet, surely holds no part of a dump. */
bool source_lacks_dump(source *in, bool *lacks);

#endif
