/* What every writer is given, and the table of writers. */
#ifndef SCFW_REPORT_REPORT_H
#define SCFW_REPORT_REPORT_H

#include "image/image.h"
#include "profile/view.h"

typedef struct {
    const profile *model;
    view *shown;
    const image_list *images;
    text *out;
    diag *log;
} report;

typedef struct {
    scfw_format format;
    const char *name, *suffix; /* for --format and -o; NULL if there is none */
    unsigned detail;           /* DETAIL_ flags */
    unsigned style;            /* VIEW_ flags */
    bool (*write)(const report *job);
    /* For an output that streams. Its context is the report. */
    sample_observer *write_sample;
} writer;

/* NULL for a number that is no format. */
const writer *writer_of(scfw_format format);

bool write_folded(const report *job);
bool write_doctor(const report *job);
sample_observer write_compat_sample, write_script_sample;

#endif
