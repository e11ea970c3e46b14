/* speedscope's JSON: shared frames, and a sampled profile for each thread on each CPU. Its
 * samples are in the order of time, if that is known. */
#include "report/escape.h"
#include "report/health.h"
#include "report/lanes.h"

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

typedef struct {
    text *out;
    const view *shown;
    double rate;
    lane_set set;
    bool has_time_order;
    sample_sum *written; /* by path: its samples so far, in time order */

    /* Of the profile being written. */
    text weights;
    uint64_t sum;
} speedscope_writer;

static void put_sample(speedscope_writer *json, id path_id, uint64_t weight) {
    if (json->weights.count) {
        text_char(json->out, ',');
        text_char(&json->weights, ',');
    }
    call_path path = path_at(json->shown, path_id);
    put_labels(json->out, &path);
    text_number(&json->weights, weight);
    json->sum += weight;
}

static void put_sums(speedscope_writer *json, thread_share group) {
    for (id index = 0; index < table_count(&json->shown->paths); index++) {
        call_path path = path_at(json->shown, index);
        if (path.thread == group.thread && path.cpu == group.cpu)
            put_sample(json, index, weight_of(path.total, json->rate));
    }
}

static void add_lane_sample(sample_sum *sum, const lane_sample *taken) {
    sum->periods += taken->periods;
    sum->weight += taken->weight;
}

/* Rounding a path's sum so far, and not each sample, keeps its total. */
static void put_in_time_order(speedscope_writer *json, const lane *samples) {
    uint64_t weight = 0;
    for (size_t i = 0; i < samples->samples.count; i++) {
        const lane_sample *taken = &samples->samples.at[i];
        sample_sum *so_far = &json->written[taken->path];
        uint64_t before = weight_of(*so_far, json->rate);
        add_lane_sample(so_far, taken);
        weight += weight_of(*so_far, json->rate) - before;
        bool goes_on = i + 1 < samples->samples.count && taken[1].path == taken->path;
        if (goes_on)
            continue;
        put_sample(json, taken->path, weight);
        weight = 0;
    }
}

static void put_profile(speedscope_writer *json, thread_share group) {
    text *out = json->out;
    json->weights.count = 0;
    json->sum = 0;
    text_put(out, "{\"type\":\"sampled\",\"name\":");
    put_name(out, json->shown, group);
    text_put(out, ",\"samples\":[");
    const lane *samples = lane_of(&json->set, group.thread, group.cpu);
    if (json->has_time_order && samples)
        put_in_time_order(json, samples);
    else
        put_sums(json, group);
    text_format(out,
                "],\"weights\":[%s],\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64 "}",
                text_string(&json->weights), json->rate > 0 ? "microseconds" : "none", json->sum);
}

/* A timeline that is thinned, or that lacks some samples, would change the totals. */
static bool timeline_has_totals(speedscope_writer *json) {
    for (id i = 0; i < table_count(&json->set.lanes); i++) {
        const lane *samples = table_value(&json->set.lanes, i);
        for (size_t k = 0; k < samples->samples.count; k++)
            add_lane_sample(&json->written[samples->samples.at[k].path], &samples->samples.at[k]);
    }
    bool has_totals = true;
    for (id i = 0; i < table_count(&json->shown->paths); i++) {
        sample_sum total = path_at(json->shown, i).total;
        if (weight_of(json->written[i], json->rate) != weight_of(total, json->rate))
            has_totals = false;
        json->written[i] = (sample_sum){0};
    }
    return has_totals;
}

static bool choose_order(speedscope_writer *json, const report *job) {
    if (!lanes_build(&json->set, job->shown))
        return false;
    if (!table_count(&json->set.lanes))
        return true;
    json->written = calloc(table_count(&job->shown->paths), sizeof *json->written);
    if (!json->written)
        return false;
    json->has_time_order = timeline_has_totals(json);
    if (!json->has_time_order)
        diag_warn(job->log, "the timeline does not hold every sample, so speedscope's \"Time "
                            "Order\" shows sums; export one log, or a span of it with --from and "
                            "--to");
    return true;
}

static bool put_profiles(speedscope_writer *json) {
    thread_list threads = {0};
    bool ok = thread_shares(json->shown, &threads);
    /* Without samples there is still one profile, which is empty. */
    if (!threads.count) {
        text_char(json->out, '\n');
        put_profile(json, (thread_share){.thread = NO_ID, .cpu = NO_ID});
    }
    for (size_t i = 0; i < threads.count; i++) {
        text_put(json->out, i ? ",\n" : "\n");
        put_profile(json, threads.at[i]);
    }
    free(threads.at);
    return ok && !json->weights.failed;
}

static void put_frames(text *out, const view *shown) {
    for (id i = 0; i < table_count(&shown->labels); i++) {
        text_put(out, i ? ",{\"name\":" : "{\"name\":");
        put_json_string(out, label_text(shown, i));
        text_char(out, '}');
    }
}

static bool put_file(speedscope_writer *json, const report *job) {
    if (!choose_order(json, job))
        return false;
    text *out = job->out;
    text_put(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",");
    text_put(out, "\"exporter\":\"stackcollapse-fw@" SCFW_VERSION "\",");
    text_put(out, "\"shared\":{\"frames\":[");
    put_frames(out, job->shown);
    text_put(out, "]},\"profiles\":[");
    if (!put_profiles(json))
        return false;
    /* speedscope passes over a key that it does not know. */
    text_put(out, "],\n\"doubts\":");
    put_doubts_json(out, job->doubts);
    text_put(out, "}\n");
    return true;
}

bool write_speedscope(const report *job) {
    speedscope_writer json = {
        .out = job->out, .shown = job->shown, .rate = profile_period_rate(job->model)};
    bool ok = put_file(&json, job);
    lanes_free(&json.set);
    free(json.written);
    free(json.weights.at);
    return ok;
}
