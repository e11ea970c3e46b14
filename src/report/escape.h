/* Names as plain text inside each markup. Control bytes and bad UTF-8 become '?'. */
#ifndef SCFW_REPORT_ESCAPE_H
#define SCFW_REPORT_ESCAPE_H

#include "base/text.h"

/* With its quotes, or null for NULL. It is safe inside an HTML or SVG script element too. */
void put_json_string(text *out, const char *string);
void put_xml(text *out, span string);
void put_markdown(text *out, const char *string);
/* Like "%.*f", but with a point whatever the caller's locale. */
void put_decimal(text *out, double value, int places);

#endif
