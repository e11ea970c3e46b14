#include "import/script_fields.h"

#include "profile/rates.h"

#include <math.h>

/* Each stage looks for a sample's recording among all that are open. No board has more. */
enum { RECORDING_LIMIT = 1024 };

static bool take_number(span *rest, const char *name, uint64_t *value) {
    span field = span_take_field(rest);
    return span_take(&field, name) && span_take_decimal(&field, value) && !field.size;
}

script_fields script_fields_of(const perf_header *header) {
    const script_fields none = {0};
    span rest = span_trim(header->rest);
    if (!span_is(header->event, "samples") || header->time_ns == NO_TIME)
        return none;
    if (span_is(rest, "copy=1"))
        return (script_fields){.is_copy = true};
    script_fields fields = {.amount = {.count = 1, .weight = 1}};
    if (!take_number(&rest, "ns=", &fields.period_ns))
        return none;
    if (!rest.size)
        return fields;
    if (!take_number(&rest, "periods=", &fields.amount.weight))
        return none;
    if (!take_number(&rest, "count=", &fields.amount.count))
        return none;
    bool is_possible = fields.amount.count >= 1 && fields.amount.count <= fields.amount.weight &&
                       fields.amount.weight <= fields.period_ns;
    return is_possible ? fields : none;
}

static double millihertz_of(script_fields fields) {
    double seconds = (double)fields.period_ns / NANOSECONDS_IN_A_SECOND;
    return MAX(MILLIHERTZ_IN_A_HERTZ * (double)fields.amount.weight / seconds, 1);
}

typedef struct {
    uint32_t cpu;
    id rate; /* an index in `rates` */
} recording_key;

/* Periods are rounded to nanoseconds, so the samples of one recording do not give quite one rate.
 */
static id index_of_rate(script_recordings *recordings, double millihertz) {
    for (id i = 0; i < recordings->rates.count; i++)
        if (are_like_rates(recordings->rates.at[i], millihertz))
            return i;
    if (!VEC_PUSH(&recordings->rates, millihertz))
        return NO_ID;
    return (id)recordings->rates.count - 1;
}

/* Begins it if need be. NULL on failure. */
static dump_info *recording_of(script_recordings *recordings, const reader_input *input,
                               uint32_t cpu, double millihertz) {
    id known = table_count(&recordings->by_key);
    if (!known)
        recordings->by_key.value_size = TABLE_OF(dump_info).value_size;
    recording_key key = {.cpu = cpu, .rate = index_of_rate(recordings, millihertz)};
    if (key.rate == NO_ID)
        return NULL;
    dump_info *dump = table_put(&recordings->by_key, &key, sizeof key);
    if (!dump || dump->file)
        return dump;
    if (known == RECORDING_LIMIT) {
        diag_fail(input->log, SCFW_BAD_INPUT,
                  "%s: more than %d pairs of a CPU and a rate, so it is damaged; export it again",
                  input->file, RECORDING_LIMIT);
        return NULL;
    }
    *dump = (dump_info){.file = input->file,
                        .has_rate = true,
                        .is_further_cpu = known > 0,
                        .rate_millihertz = (uint64_t)llround(millihertz)};
    return sink_begin_dump(input->sink, dump) ? dump : NULL;
}

bool send_recorded_sample(script_recordings *recordings, const reader_input *input, sample named,
                          script_fields fields) {
    const dump_info *dump = recording_of(recordings, input, named.cpu, millihertz_of(fields));
    if (!dump)
        return false;
    named.amount = fields.amount;
    named.period_ns = fields.period_ns;
    named.flags = SAMPLE_TIMED;
    return sink_take(input->sink, (sample_batch){.samples = &named, .count = 1, .dump = dump});
}

bool end_script_recordings(script_recordings *recordings, const reader_input *input) {
    for (id i = 0; i < table_count(&recordings->by_key); i++)
        if (!sink_end_dump(input->sink, table_value(&recordings->by_key, i)))
            return false;
    return true;
}

void script_recordings_free(script_recordings *recordings) {
    table_clear(&recordings->by_key);
    free(recordings->rates.at);
}
