/* Takes escapes, erased text and the shell's prompt out of a console's line. */
#ifndef SCFW_BASE_TERMINAL_TEXT_H
#define SCFW_BASE_TERMINAL_TEXT_H

#include "base/text.h"

/* Returns `line` itself if it is plain, and otherwise text in `shown`. */
span as_terminal_shows(span line, text *shown);

/* Splits off what was written before the cursor first moves left. A shell does that to take back
 * its prompt, and erases whatever another writer has put there since. */
span take_text_before_erasure(span *line);

#endif
