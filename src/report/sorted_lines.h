/* The lines of the folded formats. */
#ifndef SCFW_REPORT_SORTED_LINES_H
#define SCFW_REPORT_SORTED_LINES_H

#include "profile/view.h"

void put_folded_path(text *out, const view *shown, const call_path *path);
/* Writes the NUL-terminated lines of `lines` in byte order, and frees them. */
bool write_sorted_lines(text *lines, text *out);

#endif
