/* Lets a name serve as a pattern just as it is printed, though its brackets, parentheses and stars
 * are operators in a regular expression. */
#ifndef SCFW_BASE_PATTERN_NAMES_H
#define SCFW_BASE_PATTERN_NAMES_H

#include "base/text.h"

/* Appends `source`, with escapes in the parts that are surely meant as names and would otherwise
 * match far too much: [interrupt], operator+ and the () of tick(). */
void put_with_names_escaped(span source, text *expression);

/* Appends the other reading of an expression, in which dsp::fir(int*) and init [a.c] stand for
 * themselves. Only alternatives, anchors, escapes and .* keep their meaning. */
void put_literal_reading(span expression, text *literal);

/* Whether a source that is no valid regular expression is a printed name rather than a mistake. */
bool looks_like_name(span source);

#endif
