/* Tells the kinds of input apart by their content. */
#ifndef SCFW_SESSION_RECOGNISE_H
#define SCFW_SESSION_RECOGNISE_H

#include "session/session.h"

/* Fails, with the remedy, on a file that is recognisably something we cannot use. */
bool recognise_input(source *in, input_kind *kind);

#endif
