/* The stacks from which the HTML page adds up whatever part of the profile its reader chooses. */
#ifndef SCFW_REPORT_PAGE_STACKS_H
#define SCFW_REPORT_PAGE_STACKS_H

#include "report/flame_tree.h"

/* Starts zeroed. Stacks of the profile that look the same on the page share a row. */
typedef struct {
    table rows;       /* the values are sample_sums */
    table threads;    /* by name */
    table lines;      /* by source_line, the id of one frame on it */
    id *row_of_stack; /* NO_ID for a stack that the filters leave out */
    id_list key;      /* of the row being built */
} page_stacks;

bool page_stacks_build(page_stacks *stacks, view *shown, const flame_tree *tree);
void page_stacks_free(page_stacks *stacks);
/* The JSON that stacks.js reads. */
bool put_page_stacks(const report *job, const page_stacks *stacks, const flame_tree *tree);

#endif
