#include "capture/compact/recording.h"

#include "base/cbor_reader.h"

#include <stdio.h>

static const uint64_t count_limit = (uint64_t)1 << 40;

uint64_t recording_rate(const recording *facts) {
    const uint64_t *numbers = facts->numbers;
    double taken =
        (double)(numbers[FIELD_SAMPLES] + numbers[FIELD_DROPPED] + numbers[FIELD_WITHOUT_ROOM]);
    double rate = numbers[FIELD_TICKS] ? 1000 * taken * (double)numbers[FIELD_CLOCK_HZ] /
                                             (double)numbers[FIELD_TICKS]
                                       : 0;
    return rate < (double)count_limit ? (uint64_t)(rate + 0.5) : 0;
}

uint64_t recording_period_ns(const recording *facts) {
    const double nanoseconds_in_a_second = 1e9;
    if (!facts->numbers[FIELD_CLOCK_HZ])
        return 0;
    double seconds = (double)facts->numbers[FIELD_PERIOD] / (double)facts->numbers[FIELD_CLOCK_HZ];
    return seconds < UINT32_MAX ? (uint64_t)(seconds * nanoseconds_in_a_second + 0.5) : 0;
}

const char *recording_thread_name(recording *facts, size_t number) {
    const char *name = facts->thread_names[number];
    if (name && *name)
        return name;
    if (!facts->stand_in_names[number]) {
        char stand_in[THREAD_NAME_SIZE];
        snprintf(stand_in, sizeof stand_in, "thread-%zu", number);
        facts->stand_in_names[number] = strdup(stand_in);
    }
    return facts->stand_in_names[number];
}

static bool read_code_range(cbor_reader *in, recording *facts) {
    cbor_list fields = cbor_open_array(in);
    uint64_t start = cbor_read_uint(cbor_next(in, &fields), UINT64_MAX - UINT32_MAX),
             size = cbor_read_uint(cbor_next(in, &fields), UINT32_MAX);
    uint64_t part_size = fields.left ? (size + fields.left - 1) / fields.left : 0;
    for (uint64_t offset = 0; cbor_has_next(in, &fields); offset += part_size) {
        code_part part = {start + offset, MIN(part_size, size - offset),
                          (uint32_t)cbor_read_uint(in, UINT32_MAX), !offset};
        if (offset < size && part_size && facts->identity.code.count < CODE_PART_LIMIT &&
            !VEC_PUSH(&facts->identity.code, part))
            return false;
    }
    return true;
}

static void read_build_id(cbor_reader *in, recording *facts) {
    span bytes = cbor_read_string(in);
    *facts->identity.build_id = '\0';
    for (size_t i = 0; i < bytes.size && 2 * i + 2 < sizeof facts->identity.build_id; i++)
        snprintf(facts->identity.build_id + 2 * i, 3, "%02x", (uint8_t)bytes.at[i]);
}

static bool read_description(cbor_reader *in, recording *facts) {
    for (cbor_list entries = cbor_open_map(in); cbor_has_next(in, &entries);) {
        uint64_t key;
        if (!cbor_take_uint(in, &key)) {
            cbor_skip(in);
            key = UINT64_MAX;
        }
        if (key < NUMBER_FIELD_COUNT) {
            facts->numbers[key] = cbor_read_uint(in, key == FIELD_TICKS ? UINT64_MAX : count_limit);
        } else if (key == FIELD_CLOCK) {
            facts->is_on_kernel_tick = span_is(cbor_read_string(in), "kernel tick");
        } else if (key == FIELD_BUILD_ID) {
            read_build_id(in, facts);
        } else if (key == FIELD_CODE) {
            facts->identity.code.count = 0;
            for (cbor_list ranges = cbor_open_array(in); cbor_has_next(in, &ranges);)
                if (!read_code_range(in, facts))
                    return false;
        } else {
            cbor_skip(in);
        }
    }
    facts->identity.machine = (unsigned)facts->numbers[FIELD_MACHINE];
    return true;
}

static bool read_thread(cbor_reader *in, cbor_list *fields, recording *facts) {
    uint64_t number = cbor_read_uint(cbor_next(in, fields), RECORDING_THREAD_LIMIT - 1);
    span name = cbor_read_string(cbor_next(in, fields));
    char **known = &facts->thread_names[number];
    if (!in->failed && !*known)
        *known = strndup(name.at, MIN(name.size, THREAD_NAME_SIZE));
    return in->failed || *known;
}

bool read_record(span bytes, recording *facts, record *found) {
    cbor_reader in = {bytes, false}, whole = in;
    cbor_skip(&whole);
    *found = (record){.type = RECORD_INCOMPLETE};
    if (whole.failed)
        return true;
    cbor_list fields = cbor_open_array(&in);
    uint64_t type = cbor_read_uint(cbor_next(&in, &fields), UINT64_MAX);
    bool ok = true;
    if (type == RECORD_HEADER || type == RECORD_END) {
        ok = read_description(cbor_next(&in, &fields), facts);
    } else if (type == RECORD_THREAD) {
        ok = read_thread(&in, &fields, facts);
    } else if (type == RECORD_SAMPLES) {
        found->first_sample = cbor_read_uint(cbor_next(&in, &fields), count_limit);
        found->samples = cbor_read_string(cbor_next(&in, &fields));
    }
    found->type = in.failed || type > RECORD_END ? RECORD_UNKNOWN : (record_type)type;
    return ok;
}

void recording_free(recording *facts) {
    for (size_t i = 0; i < RECORDING_THREAD_LIMIT; i++) {
        free(facts->thread_names[i]);
        free(facts->stand_in_names[i]);
    }
    free(facts->identity.code.at);
}
