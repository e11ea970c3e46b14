/* Finds a function's frame at each instruction by following all paths from its entry. Unlike CFI,
 * this knows of inline assembly that moves SP, of epilogues, and of code that a linker has made. */
#ifndef SCFW_IMAGE_ENTRY_PATH_H
#define SCFW_IMAGE_ENTRY_PATH_H

#include "image/debug_info.h"

/* What the paths show about one address. */
typedef enum {
    PATHS_SHOW_NOTHING,
    PATHS_GIVE_RULE,       /* all of them agree, and each return leaves SP as it was at the entry */
    PATHS_SUGGEST_RULE,    /* they agree, but the function has neither CFI nor a return */
    PATHS_REFUTE_CFI,      /* SP has moved by an unknown amount, of which the CFI says nothing */
    PATHS_END_OTHER_FRAME, /* the function frees a frame that it has not made, as an outlined
                              epilogue does; its CFI does not describe that frame */
} path_finding;

/* Sets *rule only if the paths give or suggest one. `address` may be any byte of an instruction of
 * `function`, and the answer holds before that runs. False when memory runs out. */
bool follow_entry_paths(image *program, const symbol *function, uint64_t address,
                        path_finding *finding, frame_rule *rule);

#endif
