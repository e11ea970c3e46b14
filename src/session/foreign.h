/* The files that people give by mistake. */
#ifndef SCFW_SESSION_FOREIGN_H
#define SCFW_SESSION_FOREIGN_H

#include "base/span.h"

/* What the file is and what to give instead, or NULL if it is none of them. */
const char *foreign_file_problem(span head);

#endif
