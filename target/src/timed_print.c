/* Prints a recording of version 2 in steps, each of which encodes only a few bytes. */
#include "scale.h"
#include "timed.h"

#if SCFW_REAL_TIME

#include "compact_records.h"
#include "timed_pieces.h"

enum {
    FORMAT_VERSION = 2,
    BYTES_PER_STEP = 6, /* at about 50 instructions each */
    /* A host that waits for the end must hear something while the checksums are finished. This
     * many steps are 32 KiB of code, and take a few seconds in the slices of a slow CPU. */
    CHECKSUM_STEPS_PER_HEADER = 2048,
};

/* The pieces of a description. One for each code range follows. */
enum { NO_DESCRIPTION, BUILD_ID_PIECE, CODE_PIECE, FIRST_RANGE_PIECE };

/* Not inlined, which saves flash. */
__attribute__((noinline)) static void put_number(printer *out, unsigned key, uint64_t value) {
    put_byte(out, key);
    put_uint64(out, value);
}

static void put_timer_readings(printer *out, const scfw_timed *timed) {
    /* Read again if a sample came in between. */
    uint64_t sampling_ticks;
    uint32_t longest_delay;
    do {
        sampling_ticks = timed->recorder.sampling_ticks;
        SCFW_BARRIER();
        longest_delay = timed->delays.longest - timed->delays.latency;
        SCFW_BARRIER();
    } while (sampling_ticks != timed->recorder.sampling_ticks);
    put_number(out, KEY_LONGEST_DELAY, longest_delay);
    put_number(out, KEY_SAMPLING_TICKS, sampling_ticks);
}

static void start_description(scfw_console *console, unsigned record_type) {
    enum { FIXED_KEYS = VERSION_1_KEY_COUNT + (SCFW_SMP ? 3 : 2), TIMER_KEYS = 2 };
    const scfw_real_time_config *real_time = scfw_real_time_of(console);
    scfw_timed *timed = console->timed;
    printer *out = &timed->printer;
    bool reads_timer = timed->recorder.reads_timer;
    bool measures_sleep = real_time->clock && real_time->clock_runs_in_sleep;
    bool misses_sleep = real_time->timer_stands_in_sleep && !measures_sleep;

    start_record(out, record_type, 1);
    put_byte(out, CBOR_MAP | (reads_timer ? FIXED_KEYS + TIMER_KEYS : FIXED_KEYS));
#if SCFW_SMP
    put_number(out, KEY_CPU_COUNT, scfw_count_cpus(console)); /* the format wants it first */
#endif
    put_number(out, KEY_TIME_UNIT, timed->recorder.unit_shift);
    put_number(out, KEY_MISSES_SLEEP, misses_sleep);
    if (reads_timer)
        put_timer_readings(out, timed);
    put_counts_and_clock(out, &console->sampler, FORMAT_VERSION);
    out->description_step = BUILD_ID_PIECE;
    out->checksum_steps = 0;
}

static void continue_description(scfw_console *console) {
    const scfw_config *config = console->setup->config;
    printer *out = &console->timed->printer;
    unsigned step = out->description_step;
    out->description_step++;
    if (step == BUILD_ID_PIECE) {
        put_build_id(out, config);
        return;
    }
    if (step == CODE_PIECE) {
        bool lists_code = !config->skips_checksum && scfw_has_checksums(console);
        out->range_count = lists_code ? config->code_count : 0;
        put_byte(out, KEY_CODE);
        put_item(out, CBOR_ARRAY, out->range_count);
    } else {
        unsigned range = step - FIRST_RANGE_PIECE;
        const uint32_t *checksums = out->line.recording->checksums + range * SCFW_CHECKSUM_PARTS;
        put_code_range(out, &config->code[range], checksums);
    }
    if (out->description_step == FIRST_RANGE_PIECE + out->range_count)
        out->description_step = NO_DESCRIPTION;
}

/* Gives the room of a stream's printed groups back to the interrupt. What is printed after the
 * recording's end stays, for a dump. */
static void free_printed_groups(printer *out) {
    scfw_compact *recording = out->line.recording;
    if (out->is_finishing)
        return;
    SCFW_BARRIER();
    recording->oldest = out->group;
    recording->samples_streamed = out->sample_index;
}

static void start_names_again(printer *out) {
    out->line.recording->threads_printed = 0;
    out->mark_records_printed = 0;
}

/* False if all names of threads and marks have been printed. */
static bool put_next_name(scfw_console *console) {
    printer *out = &console->timed->printer;
    scfw_compact *recording = out->line.recording;
    if (recording->threads_printed < recording->thread_count) {
        SCFW_BARRIER(); /* the name is stored before it is counted */
        put_next_thread(out, recording);
        return true;
    }
    const struct scfw_mark_hooks *marks = scfw_find_mark_hooks();
    return marks ? marks->put_next_record(console) : false;
}

/* The next group, or what has to come before it. */
static void go_on_with_groups(scfw_console *console) {
    printer *out = &console->timed->printer;
    scfw_compact *recording = out->line.recording;
    if (scfw_is_end_of_ring(out->group)) {
        out->group = recording->ring;
    } else if (out->groups_until_header == 0) {
        out->groups_until_header = GROUPS_PER_HEADER;
        start_names_again(out); /* for a reader that starts here */
        start_description(console, RECORD_HEADER);
    } else if (!put_next_name(console)) {
        out->groups_until_header--;
        out->is_in_group = true;
        out->group = put_samples(out, out->group, &out->sample_index);
    }
}

static void work_on_checksums(scfw_console *console) {
#if SCFW_SMP
    if (console->first_cpu) {
        scfw_copy_checksums(console);
        return;
    }
#endif
    scfw_checksum_step(console);
}

static void go_on_with_checksums(scfw_console *console) {
    printer *out = &console->timed->printer;
    if (out->is_finishing && out->checksum_steps >= CHECKSUM_STEPS_PER_HEADER) {
        start_description(console, RECORD_HEADER);
        return;
    }
    work_on_checksums(console);
    out->checksum_steps++;
    /* A stream that is cut short should have them too. */
    if (scfw_has_checksums(console))
        out->groups_until_header = 0;
}

/* All names once more, in case their lines were damaged, and then the end record. */
static void go_on_with_end(scfw_console *console) {
    printer *out = &console->timed->printer;
    if (!out->has_repeated_names) {
        out->has_repeated_names = true;
        start_names_again(out);
    }
    if (put_next_name(console))
        return;
    out->has_ended = true;
    start_description(console, RECORD_END);
}

/* Between two records. False if there is nothing to do. */
static bool go_on(scfw_console *console) {
    printer *out = &console->timed->printer;
    out->is_in_group = false;
    if (console->streams)
        free_printed_groups(out);
    bool prints_groups = console->streams || out->is_finishing;
    if (prints_groups && out->group != out->line.recording->ready) {
        go_on_with_groups(console);
        return true;
    }
    if (console->streams)
        console->timed->traffic.catch_ups++;
    if (!scfw_has_checksums(console)) {
        go_on_with_checksums(console);
        return true;
    }
    if (!out->is_finishing || out->has_ended)
        return false;
    go_on_with_end(console);
    return true;
}

static bool has_bytes(const printer *out) {
    return out->head_printed < out->head_size || out->span_size > 0;
}

static uint8_t take_byte(scfw_timed *timed) {
    printer *out = &timed->printer;
    if (out->head_printed < out->head_size) {
        out->head_printed++;
        return out->head[out->head_printed - 1];
    }
    if (out->is_in_group)
        timed->traffic.printed_bytes++;
    out->span_size--;
    out->span++;
    return out->span[-1];
}

static void hand_over_line(scfw_console *console) {
    line_encoder *line = &console->timed->printer.line;
    console->unsent = line->text;
    console->unsent_size = finish_line(line);
}

static void encode_some_bytes(scfw_console *console) {
    printer *out = &console->timed->printer;
    for (unsigned i = 0; i < BYTES_PER_STEP && has_bytes(out); i++) {
        if (add_to_line(&out->line, take_byte(console->timed))) {
            hand_over_line(console);
            return;
        }
    }
}

bool scfw_print_step(scfw_console *console) {
    printer *out = &console->timed->printer;
    if (has_bytes(out)) {
        encode_some_bytes(console);
        return true;
    }
    out->head_size = 0;
    out->head_printed = 0;
    if (out->description_step != NO_DESCRIPTION) {
        continue_description(console);
        return true;
    }
    if (out->line.length > 0) {
        hand_over_line(console);
        return true;
    }
    return go_on(console);
}

#if SCFW_SMP
bool scfw_is_between_records(const scfw_console *console) {
    const printer *out = &console->timed->printer;
    return !has_bytes(out) && out->description_step == NO_DESCRIPTION && out->line.length == 0;
}
#endif

void scfw_rewind_printer(scfw_console *console) {
    scfw_timed *timed = console->timed;
    printer *out = &timed->printer;
    const scfw_compact *recording = console->sampler.storage;
    scfw_clear((uint8_t *)out, offsetof(printer, line));
    start_encoding(&out->line, &console->sampler, timed->line_text);
    out->group = recording->oldest;
    out->sample_index = recording->samples_streamed;
}

#endif
