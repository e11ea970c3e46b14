/* The frames of a flame graph as SVG elements, which need no script. */
#ifndef SCFW_REPORT_FLAME_FRAMES_H
#define SCFW_REPORT_FLAME_FRAMES_H

#include "report/flame_tree.h"

/* In pixels. */
typedef struct {
    unsigned left, top, width;
} flame_area;

/* In pixels, for a graph of that width. */
unsigned flame_height(const flame_tree *tree, unsigned width);
/* A group with the id "frames", which flame.js draws again. */
bool put_flame_frames(text *out, const flame_tree *tree, flame_area area);
/* Such as "12.5%". It rounds as percent() in format.js does. */
void put_flame_percent(text *out, uint64_t part, uint64_t whole);

#endif
