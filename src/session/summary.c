/* What the user is told about the profile as a whole. */
#include "session/session.h"

#include "image/debug_info.h"

#include <inttypes.h>

enum { MANY_UNKNOWN_PERCENT = 10 };

static double unknown_percent(stack_quality quality) {
    return quality.frames ? 100.0 * (double)quality.unknown_frames / (double)quality.frames : 0;
}

static void warn_of_missing_sources(scfw_session *session) {
    const image_list *images = &session->symbols.given;
    for (size_t i = 0; (session->viewing.inlines || session->viewing.lines) && i < images->count;
         i++)
        if (!image_has_debug_info(images->at[i]))
            diag_warn(
                &session->log,
                "%s has no usable debug information (DWARF), so --inline and --lines add nothing "
                "for it; compile with -g, or give its debug file's folder with --debug-path",
                images->at[i]->path);
}

bool session_assess(scfw_session *session) {
    const profile *model = &session->model;
    stack_quality quality = profile_quality(model);
    warn_of_missing_sources(session);
    if (unknown_percent(quality) >= MANY_UNKNOWN_PERCENT)
        diag_warn(&session->log,
                  "%.0f%% of the frames are unknown: they lie in no function; check that the ELF "
                  "is the one that was flashed and that the target keeps frame pointers "
                  "(CONFIG_FRAME_POINTER=y), or add the ELF of the other code",
                  unknown_percent(quality));
    if (session->resolving.strict && (session->met_damage || model->health.lost_samples))
        return diag_fail(&session->log, SCFW_BAD_INPUT,
                         "%s%s: samples are damaged or lost, which --strict refuses; capture "
                         "again, or leave out --strict to use what is whole",
                         session->inputs.at[0].path,
                         session->inputs.count > 1 ? " and the other captures" : "");
    if (session->resolving.strict && !model->total.count)
        return diag_fail(
            &session->log, SCFW_BAD_INPUT,
            "%s: no samples, which --strict refuses; record before printing the buffer",
            session->inputs.at[0].path);
    return true;
}

double scfw_sample_rate(const scfw_session *session) {
    return profile_rate(&session->model);
}

const char *scfw_summary(scfw_session *session) {
    const profile *model = &session->model;
    const capture_health *health = &model->health;
    stack_quality quality = profile_quality(model);
    text *out = &session->summary;
    out->count = 0;
    text_format(out, "%" PRIu64 " sample%s", model->total.count, plural(model->total.count));
    if (health->dumps > 1)
        text_format(out, " in %" PRIu64 " dumps", health->dumps);
    if (profile_rate(model) > 0)
        text_format(out, " at %.1f Hz", profile_rate(model));
    text_format(out, ", %" PRIu64 " distinct stack%s, %.1f%% unknown frames",
                session->distinct_stacks, plural(session->distinct_stacks),
                unknown_percent(quality));
    if (health->lost_samples)
        text_format(out, ", %" PRIu64 " sample%s lost", health->lost_samples,
                    plural(health->lost_samples));
    else if (session->met_damage)
        text_put(out, ", damaged");
    if (quality.truncated)
        text_format(out, ", %" PRIu64 " truncated", quality.truncated);
    if (quality.approximate)
        text_format(out, ", %" PRIu64 " approximate", quality.approximate);
    if (session->met_unchecked_image)
        text_put(out, "; no code to decode, so the ELF could not be checked");
    return text_string(out);
}
