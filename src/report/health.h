/* The capture's health as JSON, for the outputs that carry it. */
#ifndef SCFW_REPORT_HEALTH_H
#define SCFW_REPORT_HEALTH_H

#include "report/report.h"

void put_health_json(text *out, const report *job);
void put_doubts_json(text *out, const doubt_list *doubts);

#endif
