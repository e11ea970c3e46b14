/* Our own JSON, for scripts. */
#include "report/escape.h"
#include "report/health.h"

#include "profile/shares.h"

#include <inttypes.h>

/* Only where the sampler slowed down. Otherwise the counts are the periods. */
static void put_periods(text *out, const view *shown, const char *key, sample_sum samples) {
    if (is_slowed(shown->total))
        text_format(out, ",\"%s\":%" PRIu64, key, samples.periods);
}

static void put_stack(text *out, const view *shown, call_path path) {
    text_put(out, "{\"frames\":[");
    for (size_t i = 0; i < path.depth; i++) {
        if (i)
            text_char(out, ',');
        put_json_string(out, label_text(shown, path.labels[i]));
    }
    text_put(out, "],\"thread\":");
    put_json_string(out, path_thread(shown, &path));
    if (path.cpu != NO_ID)
        text_format(out, ",\"cpu\":%" PRIu32, path.cpu);
    text_format(out, ",\"count\":%" PRIu64 ",\"weight\":%" PRIu64, path.total.count,
                path.total.weight);
    put_periods(out, shown, "periods", path.total);
    text_char(out, '}');
}

static bool put_functions(text *out, const view *shown) {
    share_list rows = {0};
    bool ok = function_shares(shown, EVERY_THREAD, &rows);
    sort_shares(&rows, SHARE_SELF);
    for (size_t i = 0; i < rows.count; i++) {
        text_put(out, i ? ",\n{\"name\":" : "\n{\"name\":");
        const share *row = &rows.at[i];
        put_json_string(out, row->name);
        text_format(out, ",\"self\":%" PRIu64 ",\"total\":%" PRIu64, row->self.count,
                    row->total.count);
        put_periods(out, shown, "self_periods", row->self);
        put_periods(out, shown, "total_periods", row->total);
        text_char(out, '}');
    }
    free(rows.at);
    return ok;
}

bool write_json(const report *job) {
    const view *shown = job->shown;
    text *out = job->out;
    text_format(out, "{\"format\":\"scfw-json\",\"version\":1,\"samples\":%" PRIu64,
                shown->total.count);
    put_periods(out, shown, "periods", shown->total);
    if (is_slowed(shown->total))
        text_format(out, ",\"effective_samples\":%.0f", effective_samples(shown->total));
    text_put(out, ",\"health\":");
    put_health_json(out, job);
    text_put(out, ",\n\"functions\":[");
    if (!put_functions(out, shown))
        return false;
    text_put(out, "],\n\"stacks\":[");
    for (id i = 0; i < table_count(&shown->paths); i++) {
        text_put(out, i ? ",\n" : "\n");
        put_stack(out, shown, path_at(shown, i));
    }
    text_put(out, "]}\n");
    return true;
}
