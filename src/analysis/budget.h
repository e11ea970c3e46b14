/* Limits on the time, or the share of it, in which a matching frame is on the stack. */
#ifndef SCFW_ANALYSIS_BUDGET_H
#define SCFW_ANALYSIS_BUDGET_H

#include "base/duration.h"
#include "base/pattern.h"

typedef struct {
    pattern *frames;
    const time_unit *unit; /* NULL for a share */
    double limit;          /* in that unit, or a share from 0 to 1 */
    bool is_minimum;
} budget;

typedef VEC(budget) budget_list;

typedef enum { BUDGET_MAX, BUDGET_MIN } budget_kind;

/* `spec` is "REGEX=12%" or "REGEX=5ms". `where` names the option or the line in an error. */
bool budgets_add(budget_list *budgets, span spec, budget_kind kind, const char *where, diag *log);
/* Lines of "max REGEX=12%" and "min REGEX=30%", with # comments. */
bool budgets_read(budget_list *budgets, const char *file, diag *log);
void budgets_free(budget_list *budgets);

/* "2", "2.5" or "2.5%", from 0 to 100, as a share from 0 to 1. */
bool parse_percent(span chars, double *share);

#endif
