#include "match/refusal.h"

#include <inttypes.h>

/* More would push the remedy out of sight. */
enum { LISTED_DUMPS = 20 };

bool refusal_note_refused(refusal *dumps, const dump_fit *fit) {
    if (!dumps->refused_count)
        describe_mismatch(fit, &dumps->first_refused);
    dumps->refused_count++;
    return !dumps->first_refused.failed;
}

bool refusal_note_fitting(refusal *dumps, uint64_t dump_number) {
    if (!dumps->fitting_count)
        dumps->first_fitting = dump_number;
    if (dumps->fitting_count < LISTED_DUMPS)
        text_format(&dumps->fitting_numbers, "%s%" PRIu64, dumps->fitting_count ? ", " : "",
                    dump_number);
    dumps->fitting_count++;
    return !dumps->fitting_numbers.failed;
}

bool refuse_file(refusal *dumps, const char *file, diag *log) {
    text *message = &dumps->first_refused;
    uint64_t others = dumps->refused_count - 1;
    uint64_t fitting = dumps->fitting_count;
    if (others)
        text_format(message, "; nor %" PRIu64 " more dump%s of %s", others, plural(others), file);
    if (fitting)
        text_format(message, "; dump%s %s%s fit%s, so choose with --dump %" PRIu64, plural(fitting),
                    text_string(&dumps->fitting_numbers), fitting > LISTED_DUMPS ? " and more" : "",
                    fitting == 1 ? "s" : "", dumps->first_fitting);
    if (message->failed)
        return false;
    return diag_fail(log, SCFW_WRONG_IMAGE,
                     "%s; give the ELF of the build that was flashed, or flash this one and record "
                     "again (--force goes on with wrong names)",
                     message->at);
}

void refusal_clear(refusal *dumps) {
    free(dumps->first_refused.at);
    free(dumps->fitting_numbers.at);
    *dumps = (refusal){0};
}
