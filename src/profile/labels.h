/* The text under which a view shows each frame, and what the filters make of it. */
#ifndef SCFW_PROFILE_LABELS_H
#define SCFW_PROFILE_LABELS_H

#include "profile/view.h"

/* The label's text is in shown->scratch. The first label with a text stands for all. */
id view_add_label(view *shown, label added);

#endif
