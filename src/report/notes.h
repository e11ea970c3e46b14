/* What a graph or a page tells its reader about the profile: the filters and the doubts. */
#ifndef SCFW_REPORT_NOTES_H
#define SCFW_REPORT_NOTES_H

#include "report/report.h"

/* In the order in which they are shown. */
typedef enum {
    NOTE_FILTER,  /* the user chose to leave something out */
    NOTE_WARNING, /* the profile may mislead */
    NOTE_REMARK,  /* too small or too common to warn of */
    NOTE_LEVEL_COUNT
} note_level;

typedef struct {
    note_level level;
    text cause;         /* with its place, and without a full stop */
    const char *remedy; /* borrowed from the report */
} note;

typedef VEC(note) note_list;

/* Those of the profile and of a baseline, by level. `notes` starts zeroed. */
bool collect_notes(const report *job, note_list *notes);
void free_notes(note_list *notes);

/* Such as "Warning". */
const char *note_heading(note_level level);
/* The class in flame.css. */
const char *note_class(note_level level);

typedef struct {
    uint64_t counted;
    bool has_uncounted; /* more are or may be missing */
} sample_loss;

sample_loss loss_of(const view *shown);

#endif
