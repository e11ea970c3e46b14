/* The sentences of `check`, which its text, JUnit and Markdown reports share. */
#ifndef SCFW_REPORT_CHECK_WORDS_H
#define SCFW_REPORT_CHECK_WORDS_H

#include "report/report.h"

/* What was checked, such as "max crc=5%". */
void put_subject(text *out, const finding *found);
/* What was measured, and what would decide it. */
void put_detail(text *out, const finding *found, const report *job);
/* It holds no name from the profile, so it needs no escaping in any markup. */
void put_conclusion(const report *job);

#endif
