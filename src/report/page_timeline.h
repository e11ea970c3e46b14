/* The times of the samples, marks and gaps, for the HTML page. */
#ifndef SCFW_REPORT_PAGE_TIMELINE_H
#define SCFW_REPORT_PAGE_TIMELINE_H

#include "report/page_stacks.h"

/* The JSON that recordings.js reads. */
bool put_page_timeline(const report *job, const page_stacks *stacks, const flame_tree *tree);

#endif
