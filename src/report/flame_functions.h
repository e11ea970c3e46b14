/* The functions of a flame graph, with the very shares that its frames have. */
#ifndef SCFW_REPORT_FLAME_FUNCTIONS_H
#define SCFW_REPORT_FLAME_FUNCTIONS_H

#include "report/flame_tree.h"

/* Its called and its inlined frames count as one. */
typedef struct {
    const char *name;
    sample_sum self, total;
    uint64_t self_amount, total_amount; /* from flame_amount_of */
} flame_function;

typedef VEC(flame_function) flame_function_list;

/* The hottest first. `functions` starts zeroed. */
bool list_flame_functions(const flame_tree *tree, flame_function_list *functions);

#endif
