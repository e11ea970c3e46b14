/* Finds input files that hold the same bytes, under whatever paths. */
#ifndef SCFW_SESSION_COPIES_H
#define SCFW_SESSION_COPIES_H

#include "session/session.h"

/* Takes each such file but the first out of `inputs`, and adds a doubt for it. */
bool leave_out_copies(input_list *inputs, profile *model);

#endif
