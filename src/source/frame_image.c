#include "source/frame_image.h"

#include "image/place.h"

static image *image_named(const image_list *images, const char *name) {
    for (size_t i = 0; i < images->count; i++) {
        image *program = images->at[i];
        if (!program->is_list && strcmp(image_label(program), name) == 0)
            return program;
    }
    return NULL;
}

image *image_of_frame(const catalog *symbols, const profile *model, const frame *step) {
    const char *name = string_at(model, function_at(model, step->function)->image);
    if (!name)
        return NULL;
    image *given = image_named(&symbols->given, name);
    return given ? given : image_named(&symbols->archived, name);
}
