/* The two tables of an annotated function, and the columns that they share. */
#ifndef SCFW_REPORT_ANNOTATE_TABLES_H
#define SCFW_REPORT_ANNOTATE_TABLES_H

#include "analysis/annotation.h"
#include "report/report.h"

/* lines.c. Prints nothing for a function without lines. */
bool put_line_table(const report *job, const annotation *counted, const annotated_function *shown);
/* instructions.c. A table for each of the function's symbols. */
bool put_instruction_tables(const report *job, const annotation *counted,
                            const annotated_function *shown);

/* columns.c */
void put_count_headings(text *out);
/* Blanks for zeroed samples. */
void put_counts(const report *job, const code_samples *samples);
/* Stands for rows without samples that are left out. */
void put_ellipsis(const report *job);
double percent_of_shown(const report *job, sample_sum part);
/* Appends the characters with blanks for their tabs, and returns how many columns they take. */
size_t put_without_tabs(text *out, span chars);

#endif
