/* What the doctor says about a sampler's set-up: one finding a line, with its fix. */
#ifndef SCFW_ANALYSIS_DOCTOR_FINDINGS_H
#define SCFW_ANALYSIS_DOCTOR_FINDINGS_H

#include "base/text.h"

typedef enum {
    SETUP_OK,
    SETUP_NOTE,    /* worth knowing, but the profile does not mislead */
    SETUP_WARNING, /* the profile can be wrong or incomplete, or the application disturbed */
    SETUP_UNKNOWN, /* the build does not tell */
} setup_status;

/* The texts may hold names from the build, which need not be printable. */
typedef struct {
    setup_status status;
    const char *topic;
    text detail;
    text fix; /* empty if there is nothing to do */
} setup_finding;

/* A failure sticks, so that the checks need not test each step. A zeroed list is empty. */
typedef struct {
    VEC(setup_finding) entries;
    bool failed;
} finding_list;

PRINTF_LIKE(4)
void start_finding(finding_list *list, setup_status status, const char *topic, const char *format,
                   ...);
/* These two append to the finding that was added last. */
PRINTF_LIKE(2) void add_detail(finding_list *list, const char *format, ...);
PRINTF_LIKE(2) void add_fix(finding_list *list, const char *format, ...);
void finding_list_free(finding_list *list);

#endif
