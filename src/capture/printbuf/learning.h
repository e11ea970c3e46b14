/* Learns a dump's decoration from its first lines.
 *
 * Every sample starts with a small count, so each line that holds a small hex number suggests a
 * decoration. The right one is that under which the lines form samples. */
#ifndef SCFW_CAPTURE_PRINTBUF_LEARNING_H
#define SCFW_CAPTURE_PRINTBUF_LEARNING_H

#include "capture/printbuf/decoration.h"
#include "capture/printbuf/held_lines.h"

/* Chooses the decoration under which the lines hold the most well-formed samples, and returns how
 * many they are. `header` is the length line's decoration, or NULL. */
size_t learn_decoration(const held_lines *held, const decoration *header, decoration *best);

/* How many times in a row the logger has written each line: as a rule, 1. */
unsigned learn_copies(const held_lines *held, const decoration *around);

/* How many of the lines are a word, of either width, with the length line's decoration. */
size_t count_words_decorated_like(const held_lines *held, const decoration *header);

#endif
