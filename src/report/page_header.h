/* The top of the HTML page, which tells how far to trust the rest. It needs no script. */
#ifndef SCFW_REPORT_PAGE_HEADER_H
#define SCFW_REPORT_PAGE_HEADER_H

#include "report/flame_tree.h"

void put_page_title(text *out, const profile *model);
/* The items of a description list. */
void put_page_figures(text *out, const report *job, const flame_tree *tree);
/* The items of a list: each filter and each doubt. */
bool put_page_notes(text *out, const report *job);

#endif
