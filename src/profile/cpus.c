#include "profile/cpus.h"

#include <inttypes.h>

/* Linux numbers at most 8,192. */
enum { HIGHEST_CPU = 8191 };

/* Where the CPU is, or would be put. */
static size_t place_of(const cpu_list *cpus, uint32_t cpu) {
    size_t low = 0;
    size_t high = cpus->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cpus->at[middle] < cpu)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool cpus_hold(const cpu_list *cpus, uint32_t cpu) {
    size_t place = place_of(cpus, cpu);
    return place < cpus->count && cpus->at[place] == cpu;
}

static bool add_cpu(cpu_list *cpus, uint32_t cpu) {
    if (cpus_hold(cpus, cpu))
        return true;
    size_t place = place_of(cpus, cpu);
    if (!VEC_RESERVE(cpus, 1))
        return false;
    memmove(cpus->at + place + 1, cpus->at + place, (cpus->count - place) * sizeof cpu);
    cpus->at[place] = cpu;
    cpus->count++;
    return true;
}

/* "2" or "2-3". */
static bool take_range(span *rest, uint64_t *first, uint64_t *last) {
    if (!span_take_decimal(rest, first))
        return false;
    *last = *first;
    if (span_take(rest, "-") && !span_take_decimal(rest, last))
        return false;
    return *first <= *last && *last <= HIGHEST_CPU;
}

bool cpus_add(cpu_list *cpus, const char *value, diag *log) {
    span rest = span_of(value);
    uint64_t first;
    uint64_t last;
    while (take_range(&rest, &first, &last)) {
        for (uint64_t cpu = first; cpu <= last; cpu++)
            if (!add_cpu(cpus, (uint32_t)cpu))
                return false;
        if (!rest.size)
            return true;
        if (!span_take(&rest, ","))
            break;
    }
    return diag_fail(log, SCFW_BAD_USAGE,
                     "--cpu takes numbers from 0 to %d, such as 1 or 0,2-3, not \"%s\"",
                     HIGHEST_CPU, value);
}

void put_cpus(text *out, const cpu_list *cpus) {
    for (size_t i = 0; i < cpus->count; i++)
        text_format(out, "%s%" PRIu32, i ? "," : "", cpus->at[i]);
}

/* A damaged file may give any numbers, and those that --cpu cannot name are left out. */
static bool list_sampled_cpus(const profile *model, cpu_list *cpus) {
    for (id i = 0; i < table_count(&model->stacks); i++) {
        stack sampled = stack_at(model, i);
        if (!sampled.total.count || sampled.owner.cpu > HIGHEST_CPU)
            continue;
        if (!add_cpu(cpus, sampled.owner.cpu))
            return false;
    }
    return true;
}

bool has_several_cpus(const profile *model) {
    if (!model->has_further_cpus)
        return false;
    bool has_first = false;
    uint32_t first = 0;
    for (id i = 0; i < table_count(&model->stacks); i++) {
        stack sampled = stack_at(model, i);
        if (!sampled.total.count)
            continue;
        if (has_first && sampled.owner.cpu != first)
            return true;
        has_first = true;
        first = sampled.owner.cpu;
    }
    return false;
}

size_t count_timed_cpus(const profile *model, const cpu_list *chosen) {
    if (profile_period_rate(model) <= 0)
        return 0;
    if (!model->has_further_cpus)
        return 1;
    cpu_list sampled = {0};
    size_t count = 0;
    list_sampled_cpus(model, &sampled); /* a failure only makes the list shorter */
    for (size_t i = 0; i < sampled.count; i++)
        if (!chosen->count || cpus_hold(chosen, sampled.at[i]))
            count++;
    free(sampled.at);
    return count;
}

static bool was_filtered_by_cpu(const profile *model) {
    for (size_t i = 0; i < model->doubts.entries.count; i++) {
        const doubt *entry = &model->doubts.entries.at[i];
        if (entry->kind == DOUBT_FILTER && span_starts(span_of(entry->cause), "--cpu "))
            return true;
    }
    return false;
}

/* A saved profile has 0 for a CPU that is not known, so other signs have to tell. Only compact
 * recordings, which all name their CPU, have a rate. */
static bool names_its_cpus(const profile *model) {
    if (model->has_input_without_cpus)
        return false;
    if (model->has_further_cpus || model->has_input_with_cpus)
        return true;
    return profile_period_rate(model) > 0 || was_filtered_by_cpu(model);
}

static bool require_samples_on(const profile *model, const cpu_list *sampled, uint32_t cpu,
                               const char *whose) {
    if (cpus_hold(sampled, cpu))
        return true;
    text listed = {0};
    put_cpus(&listed, sampled);
    diag_fail(model->log, SCFW_BAD_USAGE,
              "--cpu: %s has no samples of CPU %" PRIu32 "; choose from %s", whose, cpu,
              text_string(&listed));
    free(listed.at);
    return false;
}

bool require_cpus(const profile *model, const cpu_list *chosen, const char *option,
                  const char *whose) {
    if (!model->total.count)
        return true;
    if (!names_its_cpus(model))
        return diag_fail(model->log, SCFW_BAD_USAGE,
                         "%s needs each sample's CPU, and %s has samples without one, as printbuf "
                         "dumps and folded text are; use compact recordings, or the text of "
                         "`perf record --sample-cpu`",
                         option, whose);
    cpu_list sampled = {0};
    bool ok = list_sampled_cpus(model, &sampled);
    for (size_t i = 0; ok && i < chosen->count; i++)
        ok = require_samples_on(model, &sampled, chosen->at[i], whose);
    free(sampled.at);
    return ok;
}
