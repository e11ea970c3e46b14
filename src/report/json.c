/* JSON for scripts, and speedscope's JSON. */
#include "report/escape.h"
#include "report/health.h"

#include "profile/shares.h"

#include <inttypes.h>

static void put_stack(text *out, const view *shown, call_path each) {
    text_put(out, "{\"frames\":[");
    for (size_t i = 0; i < each.depth; i++) {
        text_put(out, i ? "," : "");
        put_json_string(out, label_text(shown, each.labels[i]));
    }
    text_put(out, "],\"thread\":");
    put_json_string(out, path_thread(shown, &each));
    text_format(out, ",\"count\":%" PRIu64 ",\"weight\":%" PRIu64 "}", each.total.count,
                each.total.weight);
}

bool write_json(const report *job) {
    const view *shown = job->shown;
    text *out = job->out;
    share_list rows = {0};
    bool ok = function_shares(shown, EVERY_THREAD, &rows);
    sort_shares(&rows, false);
    text_format(out, "{\"format\":\"scfw-json\",\"version\":1,\"samples\":%" PRIu64 ",\"health\":",
                shown->total.count);
    put_health_json(out, job);
    text_put(out, ",\n\"functions\":[");
    for (size_t i = 0; i < rows.count; i++) {
        text_put(out, i ? ",\n{\"name\":" : "\n{\"name\":");
        put_json_string(out, rows.at[i].name);
        text_format(out, ",\"self\":%" PRIu64 ",\"total\":%" PRIu64 "}", rows.at[i].self,
                    rows.at[i].total);
    }
    text_put(out, "],\n\"stacks\":[");
    for (id i = 0; i < table_count(&shown->paths); i++) {
        text_put(out, i ? ",\n" : "\n");
        put_stack(out, shown, path_at(shown, i));
    }
    text_put(out, "]}\n");
    free(rows.at);
    return ok;
}

static void put_speedscope_profile(text *out, const view *shown, id thread, double rate) {
    text weights = {0};
    uint64_t sum = 0;
    text_put(out, "{\"type\":\"sampled\",\"name\":");
    put_json_string(out, thread == NO_ID ? "samples" : thread_text(shown, thread));
    text_put(out, ",\"samples\":[");
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        if (each.thread != thread)
            continue;
        uint64_t weight =
            rate > 0 ? (uint64_t)((double)each.total.count * 1e6 / rate + 0.5) : each.total.weight;
        text_put(out, weights.count ? ",[" : "[");
        for (size_t i = 0; i < each.depth; i++)
            text_format(out, i ? ",%" PRIu32 : "%" PRIu32, each.labels[i]);
        text_char(out, ']');
        text_format(&weights, weights.count ? ",%" PRIu64 : "%" PRIu64, weight);
        sum += weight;
    }
    text_format(out,
                "],\"weights\":[%s],\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64 "}",
                text_string(&weights), rate > 0 ? "microseconds" : "none", sum);
    out->failed |= weights.failed;
    free(weights.at);
}

bool write_speedscope(const report *job) {
    const view *shown = job->shown;
    text *out = job->out;
    thread_list threads = {0};
    bool ok = thread_shares(shown, &threads);
    text_put(out, "{\"$schema\":\"https://www.speedscope.app/"
                  "file-format-schema.json\",\"exporter\":\"stackcollapse-fw@" SCFW_VERSION
                  "\",\"shared\":{\"frames\":[");
    for (id i = 0; i < table_count(&shown->labels); i++) {
        text_put(out, i ? ",{\"name\":" : "{\"name\":");
        put_json_string(out, label_text(shown, i));
        text_char(out, '}');
    }
    text_put(out, "]},\"profiles\":[");
    for (size_t i = 0; i < MAX(threads.count, 1); i++) {
        text_put(out, i ? ",\n" : "\n");
        put_speedscope_profile(out, shown, threads.count ? threads.at[i].thread : NO_ID,
                               profile_rate(job->model));
    }
    /* speedscope passes over a key that it does not know. */
    text_put(out, "],\n\"doubts\":");
    put_doubts_json(out, job->doubts);
    text_put(out, "}\n");
    free(threads.at);
    return ok;
}
