/* A copy of what a view's filters keep, numbered in an order that depends only on its content. */
#ifndef SCFW_PROFILE_CANONICAL_H
#define SCFW_PROFILE_CANONICAL_H

#include "profile/view.h"

/* `to` starts empty. Free it whether or not this succeeds. */
bool canonical_copy(view *shown, profile *to);

#endif
