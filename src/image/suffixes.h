/* What compilers append to the name of a function that they copy, split or rename. */
#ifndef SCFW_IMAGE_SUFFIXES_H
#define SCFW_IMAGE_SUFFIXES_H

#include "base/span.h"

#define NOT_NUMBERED UINT64_MAX

typedef struct {
    span bare; /* the name without any of them */
    /* Link-time optimisation numbers the statics that share a name. NOT_NUMBERED for others. */
    uint64_t private_number;
    bool is_cold; /* the seldom run part of a function */
} suffixed_name;

suffixed_name split_suffixes(const char *symbol_name);

#endif
