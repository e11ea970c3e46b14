/* Numbers in the long JSON lists that the SVG and the page carry. Each comes with its comma. */
#ifndef SCFW_REPORT_JSON_FIELDS_H
#define SCFW_REPORT_JSON_FIELDS_H

#include "base/table.h"
#include "base/text.h"

static inline void put_json_field(text *out, uint64_t value) {
    text_char(out, ',');
    text_number(out, value);
}

/* NO_ID becomes -1. */
static inline void put_json_index_field(text *out, id index) {
    if (index == NO_ID)
        text_put(out, ",-1");
    else
        put_json_field(out, index);
}

#endif
