/* Prints a compact recording of version 1, in whole lines and without a pause. */
#include "compact_lines.h"
#include "compact_records.h"

enum { FORMAT_VERSION = 1 };

struct printer {
    line_encoder line;
    const scfw_sampler *sampler;
    char text[LONGEST_LINE + 1];
};

static void start_printing(printer *out, const scfw_sampler *sampler) {
    out->sampler = sampler;
    start_encoding(&out->line, sampler, out->text);
}

/* Prints the line, if one has been started. */
static void end_line(printer *out) {
    if (out->line.length == 0)
        return;
    size_t size = finish_line(&out->line);
    out->sampler->config->write(out->text, size);
}

static void put_byte(printer *out, unsigned value) {
    if (add_to_line(&out->line, value))
        end_line(out);
}

static void put_span(printer *out, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        put_byte(out, bytes[i]);
}

static void prepare_for_record(printer *out) {
    end_line(out);
    out->line.continues_record = false;
}

/* The end record repeats the header, so that either is enough to read the samples by. */
static void put_description(printer *out, unsigned record_type) {
    const scfw_config *config = out->sampler->config;
    scfw_compact *recording = out->line.recording;

    /* A reader that starts here needs the threads' names again. */
    recording->threads_printed = 0;

    start_record(out, record_type, 1);
    put_byte(out, CBOR_MAP | VERSION_1_KEY_COUNT);
    put_counts_and_clock(out, out->sampler, FORMAT_VERSION);
    unsigned range_count = config->skips_checksum ? 0 : config->code_count;
    put_byte(out, KEY_CODE);
    put_item(out, CBOR_ARRAY, range_count);
    for (unsigned i = 0; i < range_count; i++)
        put_code_range(out, &config->code[i], recording->checksums + i * SCFW_CHECKSUM_PARTS);
    put_build_id(out, config);
}

static void put_new_threads(printer *out) {
    scfw_compact *recording = out->line.recording;
    while (recording->threads_printed < recording->thread_count)
        put_next_thread(out, recording);
}

/* Returns where the next group starts, and advances *sample_index past this one's samples. */
static uint8_t *put_group(printer *out, uint8_t *group, uint32_t *sample_index) {
    if (scfw_is_end_of_ring(group))
        return out->line.recording->ring;
    put_new_threads(out);
    uint8_t *end = put_samples(out, group, sample_index);
    end_line(out);
    SCFW_BARRIER();
    return end;
}

bool scfw_compact_stream(scfw_sampler *sampler) {
    scfw_compact *recording = sampler->storage;
    recording->has_streamed = true;
    if (recording->oldest == recording->ready)
        return false;

    printer out;
    start_printing(&out, sampler);
    if (recording->groups_streamed % GROUPS_PER_HEADER == 0)
        put_description(&out, RECORD_HEADER);
    recording->groups_streamed++;
    recording->oldest = put_group(&out, recording->oldest, &recording->samples_streamed);
    end_line(&out);
    return true;
}

void scfw_compact_print(scfw_sampler *sampler) {
    scfw_compact *recording = sampler->storage;
    uint32_t sample_index = recording->samples_streamed;
    if (!sampler->running)
        scfw_close_group(recording);

    printer out;
    start_printing(&out, sampler);
    put_description(&out, RECORD_HEADER);
    uint8_t *group = recording->oldest;
    const uint8_t *end = recording->ready;
    while (group != end)
        group = put_group(&out, group, &sample_index);

    /* All names once more, in case their lines were damaged. */
    recording->threads_printed = 0;
    put_new_threads(&out);
    put_description(&out, RECORD_END);
    end_line(&out);
}
