/* The frames for time in which the sampler saw no code of the application. */
#ifndef SCFW_SYMBOLIZE_PSEUDO_FRAMES_H
#define SCFW_SYMBOLIZE_PSEUDO_FRAMES_H

#include "image/image.h"
#include "profile/profile.h"

/* Appends "[interrupts masked]", if the sample's flags ask for that leaf. */
bool add_masked_frame(profile *model, uint32_t sample_flags, id_list *frames);
/* Appends "[secure world]" or "[non-secure world]", for a PC that stands in for one of them. */
bool add_world_frame(profile *model, uint64_t pc, id_list *frames);
/* Whether idle time without a stack may be put under a frame of this name. */
bool is_root_of_idle_time(const char *name);
/* For a sample without a stack. NO_ID on failure. */
id stack_without_code(profile *model, const image_list *images, const sample *raw);

#endif
