/* What a stage notes about each dump that is open. A zeroed list is empty. */
#ifndef SCFW_STREAM_DUMP_NOTES_H
#define SCFW_STREAM_DUMP_NOTES_H

#include "stream/sink.h"

typedef struct {
    const dump_info *dump; /* NULL for an importer's samples */
    void *note;
} dump_note;

typedef VEC(dump_note) dump_notes;

/* NULL if the dump has none. */
void *dump_note_find(const dump_notes *notes, const dump_info *dump);
/* The same, but it adds a zeroed one of that size if need be. NULL when memory runs out. */
void *dump_note_get(dump_notes *notes, const dump_info *dump, size_t size);
void dump_note_remove(dump_notes *notes, const dump_info *dump);
void dump_notes_free(dump_notes *notes);

#endif
