/* speedscope's JSON: shared frames, and a sampled profile for each thread on each CPU. */
#include "report/escape.h"
#include "report/health.h"

#include "profile/shares.h"

#include <inttypes.h>

/* In microseconds where the rate is known. */
static uint64_t weight_of(sample_sum total, double rate) {
    const double microseconds_in_a_second = 1e6;
    if (rate <= 0)
        return total.weight;
    return (uint64_t)((double)total.periods * microseconds_in_a_second / rate + 0.5);
}

static void put_labels(text *out, const call_path *path) {
    text_char(out, '[');
    for (size_t i = 0; i < path->depth; i++) {
        if (i)
            text_char(out, ',');
        text_number(out, path->labels[i]);
    }
    text_char(out, ']');
}

static void put_name(text *out, const view *shown, thread_share group) {
    text name = {0};
    text_put(&name, group.thread == NO_ID ? "samples" : thread_text(shown, group.thread));
    if (group.cpu != NO_ID)
        text_format(&name, " (cpu%" PRIu32 ")", group.cpu);
    put_json_string(out, text_string(&name));
    if (name.failed)
        out->failed = true;
    free(name.at);
}

static void put_profile(text *out, const view *shown, thread_share group, double rate) {
    text weights = {0};
    uint64_t sum = 0;
    text_put(out, "{\"type\":\"sampled\",\"name\":");
    put_name(out, shown, group);
    text_put(out, ",\"samples\":[");
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path path = path_at(shown, index);
        if (path.thread != group.thread || path.cpu != group.cpu)
            continue;
        if (weights.count) {
            text_char(out, ',');
            text_char(&weights, ',');
        }
        put_labels(out, &path);
        uint64_t weight = weight_of(path.total, rate);
        text_number(&weights, weight);
        sum += weight;
    }
    text_format(out,
                "],\"weights\":[%s],\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64 "}",
                text_string(&weights), rate > 0 ? "microseconds" : "none", sum);
    if (weights.failed)
        out->failed = true;
    free(weights.at);
}

static bool put_profiles(text *out, const view *shown, double rate) {
    thread_list threads = {0};
    bool ok = thread_shares(shown, &threads);
    /* Without samples there is still one profile, which is empty. */
    if (!threads.count) {
        text_char(out, '\n');
        put_profile(out, shown, (thread_share){.thread = NO_ID, .cpu = NO_ID}, rate);
    }
    for (size_t i = 0; i < threads.count; i++) {
        text_put(out, i ? ",\n" : "\n");
        put_profile(out, shown, threads.at[i], rate);
    }
    free(threads.at);
    return ok;
}

static void put_frames(text *out, const view *shown) {
    for (id i = 0; i < table_count(&shown->labels); i++) {
        text_put(out, i ? ",{\"name\":" : "{\"name\":");
        put_json_string(out, label_text(shown, i));
        text_char(out, '}');
    }
}

bool write_speedscope(const report *job) {
    text *out = job->out;
    text_put(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",");
    text_put(out, "\"exporter\":\"stackcollapse-fw@" SCFW_VERSION "\",");
    text_put(out, "\"shared\":{\"frames\":[");
    put_frames(out, job->shown);
    text_put(out, "]},\"profiles\":[");
    if (!put_profiles(out, job->shown, profile_period_rate(job->model)))
        return false;
    /* speedscope passes over a key that it does not know. */
    text_put(out, "],\n\"doubts\":");
    put_doubts_json(out, job->doubts);
    text_put(out, "}\n");
    return true;
}
