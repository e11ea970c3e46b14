#include "record/plan.h"

#include "base/duration.h"
#include "base/text.h"
#include "os/program/clock.h"

#include <inttypes.h>

enum { MS_PER_MINUTE = 60 * MS_PER_SECOND, MS_PER_HOUR = 60 * MS_PER_MINUTE };

/* --help and the manual state these. */
enum {
    DEFAULT_DURATION_MS = 2 * MS_PER_SECOND,
    DEFAULT_TIMEOUT_MS = 10 * MS_PER_SECOND,
    /* --until waits for a whole workload, which takes longer than a reply. */
    DEFAULT_UNTIL_MS = 5 * MS_PER_MINUTE,
    DEFAULT_HZ = 100,
    DEFAULT_BAUD = 115200,
};

enum {
    /* 277 hours. Nine digits always fit the target's 32-bit numbers. */
    LONGEST_MS = 999999999,
    /* These three are far beyond any real use, and only catch slips of the keyboard. */
    HIGHEST_HZ = 100000,
    HIGHEST_BAUD = 100000000,
    MOST_ROUNDS = 1000000,
    /* Room for several words, while the whole command stays under 100 bytes: a shell on a target
     * has a small line buffer, and drops what does not fit. */
    LONGEST_RECORD_ARGUMENTS = 64,
};

/* 1.001 * 1000 comes out just below 1001, and must not be cut to 1000. */
static const double rounding_margin_ms = 1e-6;

static bool parse_time(const char *value, int64_t *milliseconds) {
    double seconds;
    if (!parse_seconds(span_of(value), &seconds))
        return false;
    double total = seconds * MS_PER_SECOND + rounding_margin_ms;
    bool is_in_range = total >= 1 && total < LONGEST_MS + 1;
    if (!is_in_range)
        return false;
    *milliseconds = (int64_t)total;
    return true;
}

static bool parse_count(const char *value, uint64_t most, uint64_t *count) {
    span digits = span_of(value);
    if (!span_take_decimal(&digits, count))
        return false;
    return digits.size == 0 && *count >= 1 && *count <= most;
}

/* The next three leave their result alone if the option was not given, and report a bad value. */
static bool read_time(const arguments *given, int id, int64_t *milliseconds) {
    const given_option *option = find_option(given, id);
    if (!option)
        return true;
    if (parse_time(option->value, milliseconds))
        return true;
    fail(EXIT_USAGE, "--%s takes a time from 1ms to %dh, such as 2s or 500ms, not \"%s\"",
         option->spec->name, LONGEST_MS / MS_PER_HOUR, option->value);
    return false;
}

static bool read_count(const arguments *given, int id, uint64_t most, uint64_t *count) {
    const given_option *option = find_option(given, id);
    if (!option)
        return true;
    if (parse_count(option->value, most, count))
        return true;
    fail(EXIT_USAGE, "--%s takes a whole number from 1 to %" PRIu64 ", not \"%s\"",
         option->spec->name, most, option->value);
    return false;
}

static bool read_level(const arguments *given, int id, modem_line_level *level) {
    const given_option *option = find_option(given, id);
    if (!option)
        return true;
    span value = span_of(option->value);
    if (span_is(value, "on") || span_is(value, "1")) {
        *level = MODEM_LINE_ON;
        return true;
    }
    if (span_is(value, "off") || span_is(value, "0")) {
        *level = MODEM_LINE_OFF;
        return true;
    }
    fail(EXIT_USAGE, "--%s takes on or off, not \"%s\"", option->spec->name, option->value);
    return false;
}

static bool read_flow(const arguments *given, os_serial_flow *flow) {
    static const char *const names[] = {[OS_SERIAL_FLOW_NONE] = "none",
                                        [OS_SERIAL_FLOW_RTS_CTS] = "rtscts",
                                        [OS_SERIAL_FLOW_XON_XOFF] = "xonxoff"};
    const char *value = option_value(given, HOST_FLOW);
    if (!value)
        return true;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(value, names[i]) == 0) {
            *flow = (os_serial_flow)i;
            return true;
        }
    }
    fail(EXIT_USAGE, "--flow takes none, rtscts or xonxoff, not \"%s\"", value);
    return false;
}

static exit_status read_connection(const arguments *given, connection_settings *settings) {
    *settings = (connection_settings){.port = option_value(given, HOST_PORT),
                                      .tcp = option_value(given, HOST_TCP),
                                      .ssh = option_value(given, HOST_SSH),
                                      .ssh_arguments = option_value(given, HOST_SSH_ARGS),
                                      .exec = option_value(given, HOST_EXEC),
                                      .timeout_ms = DEFAULT_TIMEOUT_MS};
    uint64_t baud = DEFAULT_BAUD;
    if (!read_count(given, HOST_BAUD, HIGHEST_BAUD, &baud))
        return EXIT_USAGE;
    settings->baud = (unsigned long)baud;
    if (!read_flow(given, &settings->flow))
        return EXIT_USAGE;
    if (!read_level(given, HOST_DTR, &settings->dtr))
        return EXIT_USAGE;
    if (!read_level(given, HOST_RTS, &settings->rts))
        return EXIT_USAGE;
    if (!read_time(given, HOST_TIMEOUT, &settings->timeout_ms))
        return EXIT_USAGE;
    return connection_check(settings);
}

/* Why these words would break the capture, or NULL. */
static const char *harm_of_record_arguments(const char *words) {
    if (!is_printable(words))
        return "a control character would end the command early";
    if (strlen(words) > LONGEST_RECORD_ARGUMENTS)
        return "the command would not fit a target's line buffer";
    span rest = span_of(words);
    for (span word = span_take_field(&rest); word.size; word = span_take_field(&rest))
        if (span_is(word, "-h") || span_is(word, "--help"))
            return "the target would print its help and record nothing";
    return NULL;
}

static exit_status check_record_arguments(const char *words) {
    const char *harm = harm_of_record_arguments(words);
    if (harm)
        return fail(EXIT_USAGE, "--record-args would break the capture, as %s; change them", harm);
    return EXIT_DONE;
}

static exit_status check_listening(const arguments *given) {
    static const int sending[] = {HOST_SEND, HOST_FREQ, HOST_RECORD_ARGS, HOST_BUFFERED,
                                  HOST_TRIGGER};
    if (!has_option(given, HOST_LISTEN))
        return EXIT_DONE;
    const option_spec *conflict = first_option_among(given, sending, COUNT_OF(sending));
    if (conflict)
        return fail(EXIT_USAGE,
                    "--listen sends nothing, so --%s cannot apply; leave one of them out",
                    conflict->name);
    return EXIT_DONE;
}

static exit_status read_until(const arguments *given, pattern **until) {
    const char *source = option_value(given, HOST_UNTIL);
    if (!source)
        return EXIT_DONE;
    diag log = {0};
    *until = pattern_new(span_of(source), "--until", &log);
    if (*until)
        return EXIT_DONE;
    if (log.status == SCFW_OK)
        return out_of_memory();
    return fail(EXIT_USAGE, "%s", log.error);
}

exit_status read_plan(const arguments *given, record_plan *plan) {
    const char *record_arguments = option_value(given, HOST_RECORD_ARGS);
    *plan = (record_plan){.limit_ms = DEFAULT_UNTIL_MS,
                          .hz = DEFAULT_HZ,
                          .rounds = 1,
                          .workload = option_value(given, HOST_SEND),
                          .record_arguments = record_arguments ? record_arguments : "",
                          .only_listens = has_option(given, HOST_LISTEN),
                          .awaits_trigger = has_option(given, HOST_TRIGGER)};
    plan->is_buffered = has_option(given, HOST_BUFFERED) || plan->awaits_trigger;
    if (!has_option(given, HOST_UNTIL) && !plan->only_listens && !plan->awaits_trigger)
        plan->duration_ms = DEFAULT_DURATION_MS;

    exit_status status = read_connection(given, &plan->connection);
    if (status)
        return status;
    if (has_option(given, HOST_TIMEOUT))
        plan->limit_ms = plan->connection.timeout_ms;
    /* A rare fault may take days to come. */
    if (plan->awaits_trigger && !has_option(given, HOST_UNTIL))
        plan->limit_ms = LONGEST_MS;
    if (!read_time(given, HOST_DURATION, &plan->duration_ms))
        return EXIT_USAGE;
    if (!read_count(given, HOST_FREQ, HIGHEST_HZ, &plan->hz))
        return EXIT_USAGE;
    if (!read_count(given, HOST_ROUNDS, MOST_ROUNDS, &plan->rounds))
        return EXIT_USAGE;
    status = check_record_arguments(plan->record_arguments);
    if (status)
        return status;
    status = check_listening(given);
    if (status)
        return status;
    return read_until(given, &plan->until);
}

void plan_free(record_plan *plan) {
    pattern_free(plan->until);
}
