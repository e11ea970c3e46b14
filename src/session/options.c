#include "session/session.h"

#include "image/debug_info.h"

#include <sys/stat.h>

static bool *switch_of(scfw_session *session, scfw_option option) {
    switch (option) {
    case SCFW_OPTION_COMPAT:
        return &session->resolving.compat;
    case SCFW_OPTION_RAW_NAMES:
        return &session->viewing.raw_names;
    case SCFW_OPTION_KEEP_RECURSION:
        return &session->viewing.keep_recursion;
    case SCFW_OPTION_STRICT:
        return &session->resolving.strict;
    case SCFW_OPTION_FORCE:
        return &session->resolving.force;
    case SCFW_OPTION_INLINE:
        return &session->viewing.inlines;
    case SCFW_OPTION_LINES:
        return &session->viewing.lines;
    case SCFW_OPTION_BY_THREAD:
        return &session->viewing.by_thread;
    case SCFW_OPTION_PID:
        return &session->shows_pid;
    case SCFW_OPTION_TID:
        return &session->shows_tid;
    case SCFW_OPTION_KERNEL:
        return &session->viewing.mark_kernel;
    case SCFW_OPTION_NO_COMM:
        return &session->viewing.no_process;
    case SCFW_OPTION_NO_IDLE:
        return &session->viewing.no_idle;
    case SCFW_OPTION_ALLOW_STRIPPED:
        return &session->symbols.tolerates_stripped;
    default:
        return NULL;
    }
}

static bool set_count(scfw_session *session, const char *name, const char *value,
                      const char *alternative, uint64_t *count) {
    span digits = span_of(value);
    return (span_take_decimal(&digits, count) && !digits.size && *count && *count < LAST_DUMP) ||
           diag_fail(&session->log, SCFW_BAD_USAGE, "%s takes a whole number from 1%s, not \"%s\"",
                     name, alternative, value);
}

static bool set_points(scfw_session *session, const char *name, const char *value, double *points) {
    return parse_percent(span_of(value), points) ||
           diag_fail(&session->log, SCFW_BAD_USAGE,
                     "%s takes percentage points from 0 to 100, such as 2.5, not \"%s\"", name,
                     value);
}

static bool set_confidence(scfw_session *session, const char *value) {
    double *confidence = &session->gating.confidence;
    bool is_number = parse_percent(span_of(value), confidence);
    if (is_number && *confidence < 0.01 && !strchr(value, '%'))
        *confidence *= 100;
    return (is_number && *confidence >= 0.5 && *confidence < 1) ||
           diag_fail(
               &session->log, SCFW_BAD_USAGE,
               "--confidence takes a level from 50%% to below 100%%, such as 99%%, not \"%s\"",
               value);
}

static bool set_report_value(scfw_session *session, scfw_option option, const char *value) {
    diag *log = &session->log;
    gate_options *gating = &session->gating;
    switch (option) {
    case SCFW_OPTION_SORT:
        session->tables.by_total = !strcmp(value, "total");
        return session->tables.by_total || !strcmp(value, "self") ||
               diag_fail(log, SCFW_BAD_USAGE, "--sort takes self or total, not \"%s\"", value);
    case SCFW_OPTION_LIMIT:
        return set_count(session, "--limit", value, "", &session->tables.limit);
    case SCFW_OPTION_CALLERS:
        return patterns_add(&session->tables.callers, value, "--callers", log);
    case SCFW_OPTION_CALLEES:
        return patterns_add(&session->tables.callees, value, "--callees", log);
    case SCFW_OPTION_MAX:
        return budgets_add(&gating->budgets, span_of(value), false, "--max", log);
    case SCFW_OPTION_MIN:
        return budgets_add(&gating->budgets, span_of(value), true, "--min", log);
    case SCFW_OPTION_BUDGETS:
        return budgets_read(&gating->budgets, value, log);
    case SCFW_OPTION_BASELINE:
        return session_add_input(session, value, &session->baseline_inputs) &&
               (session->baseline_inputs.count ||
                diag_fail(
                    log, SCFW_BAD_USAGE,
                    "%s: holds no samples to compare with; give a saved profile or folded text",
                    value));
    case SCFW_OPTION_TOLERANCE:
        return set_points(session, "--tolerance", value, &gating->tolerance);
    case SCFW_OPTION_DETECT:
        return set_points(session, "--detect", value, &gating->detect);
    case SCFW_OPTION_CONFIDENCE:
        return set_confidence(session, value);
    default:
        return diag_fail(log, SCFW_BAD_USAGE, "there is no option number %d in libscfw %s",
                         (int)option, SCFW_VERSION);
    }
}

static bool set_sysroot(scfw_session *session, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return diag_fail(
            &session->log, SCFW_BAD_INPUT,
            "%s: no such directory; give --sysroot the root of the target's file system", path);
    free(session->symbols.sysroot);
    return (session->symbols.sysroot = strdup(path)) != NULL;
}

static bool set_value(scfw_session *session, scfw_option option, const char *value) {
    diag *log = &session->log;
    switch (option) {
    case SCFW_OPTION_DUMP:
        session->wanted_dump = LAST_DUMP;
        return !strcmp(value, "last") ||
               set_count(session, "--dump", value, " or \"last\"", &session->wanted_dump);
    case SCFW_OPTION_KALLSYMS:
        return catalog_add_list(&session->symbols, value);
    case SCFW_OPTION_DEBUG_PATH:
        return catalog_add_folders(&session->symbols, value);
    case SCFW_OPTION_SYSROOT:
        return set_sysroot(session, value);
    case SCFW_OPTION_FOCUS:
        return patterns_add(&session->viewing.focus, value, "--focus", log);
    case SCFW_OPTION_IGNORE:
        return patterns_add(&session->viewing.ignore, value, "--ignore", log);
    case SCFW_OPTION_THREAD:
        return patterns_add(&session->viewing.threads, value, "--thread", log);
    case SCFW_OPTION_MAX_STACK:
        return set_count(session, "--max-stack", value, "", &session->viewing.max_stack);
    case SCFW_OPTION_IDLE:
        return patterns_add(&session->viewing.idle, value, "--idle", log);
    default:
        return set_report_value(session, option, value);
    }
}

scfw_status scfw_set(scfw_session *session, scfw_option option, const char *value) {
    if (session->log.status != SCFW_OK)
        return session->log.status;
    bool *flag = switch_of(session, option);
    if (flag)
        *flag = true;
    if ((option == SCFW_OPTION_INLINE || option == SCFW_OPTION_LINES) && !can_read_debug_info())
        diag_fail(&session->log, SCFW_BAD_USAGE,
                  "--inline and --lines need libdw, and this program was built without it; install "
                  "libdw-dev and rebuild");
    return session_status(session, flag || set_value(session, option, value ? value : ""));
}
