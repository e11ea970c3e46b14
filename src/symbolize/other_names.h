/* Finds the names under which the code of a profile's functions goes besides the one shown. It
 * works from names, so it also serves a profile that was not made from these images just now. */
#ifndef SCFW_SYMBOLIZE_OTHER_NAMES_H
#define SCFW_SYMBOLIZE_OTHER_NAMES_H

#include "image/image.h"
#include "profile/profile.h"

/* Adds to model->other_names. Only if `detail` has DETAIL_ALL_NAMES does it look for inlined
 * functions too. */
bool note_other_names(profile *model, const image_list *images, unsigned detail);

#endif
