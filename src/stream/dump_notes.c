#include "stream/dump_notes.h"

void *dump_note_find(const dump_notes *notes, const dump_info *dump) {
    for (size_t i = 0; i < notes->count; i++)
        if (notes->at[i].dump == dump)
            return notes->at[i].note;
    return NULL;
}

void *dump_note_get(dump_notes *notes, const dump_info *dump, size_t size) {
    dump_note entry = {.dump = dump, .note = dump_note_find(notes, dump)};
    if (entry.note)
        return entry.note;
    entry.note = calloc(1, size);
    if (entry.note && VEC_PUSH(notes, entry))
        return entry.note;
    free(entry.note);
    return NULL;
}

void dump_note_remove(dump_notes *notes, const dump_info *dump) {
    for (size_t i = 0; i < notes->count; i++) {
        if (notes->at[i].dump != dump)
            continue;
        free(notes->at[i].note);
        notes->count--;
        notes->at[i] = notes->at[notes->count];
        return;
    }
}

void dump_notes_free(dump_notes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        free(notes->at[i].note);
    free(notes->at);
    *notes = (dump_notes){0};
}
