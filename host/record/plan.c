#include "record/plan.h"

#include "base/text.h"

enum {
    DEFAULT_DURATION_MS = 2000,
    DEFAULT_TIMEOUT_MS = 10000,
    DEFAULT_UNTIL_MS = 300000,
    LONGEST_MS = 999999999,
    DEFAULT_HZ = 100,
    HIGHEST_HZ = 100000,
    DEFAULT_BAUD = 115200
};

static exit_status read_time(const char *value, const char *option, int64_t *milliseconds) {
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = {{"ms", 1}, {"s", 1e3}, {"", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 3.6e6}};
    if (!value)
        return EXIT_DONE;
    char *unit;
    double number = strtod(value, &unit);
    bool is_plain = unit == value + strspn(value, "0123456789.");
    for (size_t i = 0; is_plain && i < COUNT_OF(units); i++) {
        double total = number * units[i].milliseconds;
        if (!strcmp(unit, units[i].name) && total >= 1 && total <= LONGEST_MS) {
            *milliseconds = (int64_t)(total + 1e-6);
            return EXIT_DONE;
        }
    }
    return fail(EXIT_USAGE, "%s takes a time from 1ms to 277h, such as 2s or 500ms, not \"%s\"",
                option, value);
}

static exit_status read_count(const char *value, const char *option, uint64_t most,
                              uint64_t *count) {
    span digits = span_of(value ? value : "");
    if (!value || (span_take_decimal(&digits, count) && !digits.size && *count && *count <= most))
        return EXIT_DONE;
    return fail(EXIT_USAGE, "%s takes a whole number from 1 to %lu, not \"%s\"", option,
                (unsigned long)most, value);
}

static exit_status read_line_state(const char *value, const char *option, line_state *state) {
    if (!value)
        return EXIT_DONE;
    *state = !strcmp(value, "on") || !strcmp(value, "1")    ? LINE_ON
             : !strcmp(value, "off") || !strcmp(value, "0") ? LINE_OFF
                                                            : LINE_UNCHANGED;
    return *state ? EXIT_DONE : fail(EXIT_USAGE, "%s takes on or off, not \"%s\"", option, value);
}

static exit_status read_link(const arguments *given, link_settings *link) {
    uint64_t baud = DEFAULT_BAUD;
    *link = (link_settings){.port = option_value(given, HOST_PORT),
                            .tcp = option_value(given, HOST_TCP),
                            .ssh = option_value(given, HOST_SSH),
                            .exec = option_value(given, HOST_EXEC),
                            .ssh_arguments = option_value(given, HOST_SSH_ARGS),
                            .timeout_ms = DEFAULT_TIMEOUT_MS};
    if (read_count(option_value(given, HOST_BAUD), "--baud", 100000000, &baud) ||
        read_line_state(option_value(given, HOST_DTR), "--dtr", &link->dtr) ||
        read_line_state(option_value(given, HOST_RTS), "--rts", &link->rts) ||
        read_time(option_value(given, HOST_TIMEOUT), "--timeout", &link->timeout_ms))
        return EXIT_USAGE;
    link->baud = (unsigned long)baud;
    return link_check(link);
}

static exit_status check_record_arguments(const char *words) {
    const char *harm = !is_printable(words) ? "a control character would end the command early"
                       : strlen(words) > 64 ? "the command would not fit a target's line buffer"
                                            : NULL;
    for (span rest = span_of(words), word; !harm && (word = span_take_field(&rest)).size;)
        if (span_is(word, "-h") || span_is(word, "--help"))
            harm = "the target would print its help and record nothing";
    return harm
               ? fail(EXIT_USAGE, "--record-args would break the capture, as %s; change them", harm)
               : EXIT_DONE;
}

static exit_status check_listening(const arguments *given) {
    for (size_t i = 0; i < given->options.count; i++) {
        const option_spec *spec = given->options.at[i].spec;
        if (spec->id == HOST_SEND || spec->id == HOST_FREQ || spec->id == HOST_RECORD_ARGS ||
            spec->id == HOST_BUFFERED)
            return fail(EXIT_USAGE,
                        "--listen sends nothing, so --%s cannot apply; leave one of them out",
                        spec->name);
    }
    return EXIT_DONE;
}

static exit_status read_until(const char *source, pattern **until) {
    diag log = {0};
    if (!source || (*until = pattern_new(span_of(source), "--until", &log)))
        return EXIT_DONE;
    return log.status ? fail(EXIT_USAGE, "%s", log.error) : out_of_memory();
}

exit_status read_plan(const arguments *given, record_plan *plan) {
    const char *words = option_value(given, HOST_RECORD_ARGS),
               *until = option_value(given, HOST_UNTIL);
    *plan = (record_plan){.hz = DEFAULT_HZ,
                          .rounds = 1,
                          .send = option_value(given, HOST_SEND),
                          .record_arguments = words ? words : "",
                          .listens = option_value(given, HOST_LISTEN) != NULL,
                          .buffers = option_value(given, HOST_BUFFERED) != NULL};
    if (!until && !plan->listens)
        plan->duration_ms = DEFAULT_DURATION_MS;
    if (read_link(given, &plan->link) ||
        read_time(option_value(given, HOST_DURATION), "--duration", &plan->duration_ms) ||
        read_count(option_value(given, HOST_FREQ), "--freq", HIGHEST_HZ, &plan->hz) ||
        read_count(option_value(given, HOST_ROUNDS), "--rounds", 1000000, &plan->rounds) ||
        check_record_arguments(plan->record_arguments) || (plan->listens && check_listening(given)))
        return EXIT_USAGE;
    plan->limit_ms = option_value(given, HOST_TIMEOUT) ? plan->link.timeout_ms : DEFAULT_UNTIL_MS;
    return read_until(until, &plan->until);
}
