/* Finds the text of the source files that a profile's frames name, and reads each once. */
#ifndef SCFW_SOURCE_SOURCE_TEXT_H
#define SCFW_SOURCE_SOURCE_TEXT_H

#include "image/catalog.h"
#include "profile/profile.h"

/* Adds one --source-path to `rules`: "OLD=NEW", or a folder to search. */
bool source_rules_add(path_list *rules, const char *rule, diag *log);
void source_rules_free(path_list *rules);

typedef struct {
    const char *build_path; /* as the compiler knew it */
    char *path;             /* where it was found; NULL if it was not */
    bool is_newer;          /* than the ELF, so its lines may have moved; false without the ELF */
    char *bytes;
    VEC(span) lines; /* without their ends; they need not be printable */
} source_text;

typedef struct {
    const profile *model;
    const catalog *symbols;
    const path_list *rules;
    table files;  /* by build path, a source_text */
    text scratch; /* the path being tried */
} source_finder;

source_finder source_finder_new(const profile *model, const catalog *symbols,
                                const path_list *rules);
void source_finder_free(source_finder *finder);

/* The file of a frame that has a `source`. It belongs to the finder. NULL if memory runs out. A
 * relative path starts in the compiler's folder if the frame has its address and the ELF is there,
 * and otherwise in ours. */
const source_text *source_of_frame(source_finder *finder, const frame *step);
/* Lines count from 1. False if the file was not found or has no such line. */
bool source_text_line(const source_text *file, uint32_t number, span *line);
/* Of those that were asked for and were not found, or are newer than the ELF. */
void warn_of_source_files(const source_finder *finder);

#endif
