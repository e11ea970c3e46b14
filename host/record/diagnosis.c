#include "record/diagnosis.h"

#include "base/run_note.h"
#include "os/program/clock.h"

#include <inttypes.h>
#include <math.h>

enum {
    /* 156 of the 256 values are not a console's, so noise is mostly such bytes, and a log has few
     * or none. More than one in this many counts as noise. */
    BYTES_PER_GARBLED_BYTE = 4,
    /* A stray byte or two is usual when a board is powered or plugged in. */
    FEWEST_BYTES_FOR_GARBLED = 4,
};

/* A rate within this share of the one asked for serves as well, and is not worth a warning. */
static const double rate_tolerance = 0.05;
/* A dithered period differs from the mean by at most half of it. That averages out with the square
 * root of the number of samples, so a short recording is allowed more. */
static const double dither_share = 0.5;

static bool is_garbled(const board *target) {
    return target->byte_count >= FEWEST_BYTES_FOR_GARBLED &&
           target->garbled_byte_count * BYTES_PER_GARBLED_BYTE > target->byte_count;
}

static const char *likely_cause_of_disconnection(const connection_settings *settings) {
    if (settings->exec)
        return "command and its messages";
    if (settings->tcp)
        return "server, and that no other client has the port";
    return "cable and the board's power";
}

static exit_status report_silence(const board *target, const char *wanted) {
    const connection_settings *settings = &target->plan->connection;
    const char *name = target->connection.name;
    if (is_garbled(target))
        return fail(EXIT_UNUSABLE,
                    "%s: the board's bytes are garbled, so the baud rate is probably wrong; set "
                    "the firmware's rate %s",
                    name, settings->port ? "with --baud" : "on the other end");
    if (target->is_disconnected)
        return fail(EXIT_UNUSABLE, "%s: the link closed before %s came; check the %s", name, wanted,
                    likely_cause_of_disconnection(settings));
    if (user_has_interrupted())
        return fail(EXIT_UNUSABLE, "%s: interrupted before %s came", name, wanted);
    if (target->byte_count == 0)
        return fail(EXIT_UNUSABLE,
                    "%s: the board is silent; check its power, that this is its console, the "
                    "wiring and the baud rate, or raise --timeout",
                    name);
    const char *remedy =
        target->plan->only_listens
            ? "make the firmware print its dump, or raise --timeout"
            : "the firmware needs a shell with the scfw or the perf command "
              "(Zephyr: CONFIG_SCFW=y); if it prints dumps by itself, use --listen";
    return fail(EXIT_UNUSABLE,
                "%s: the board prints, but %s did not come (its last line: \"%s\"); %s", name,
                wanted, target->last_line, remedy);
}

void explain_silence(board *target, const char *wanted) {
    if (!target->failure)
        target->failure = report_silence(target, wanted);
}

static void report_ending(board *target) {
    const record_plan *plan = target->plan;
    if (!target->has_samples)
        explain_silence(target, "a dump");
    if (!plan->until || board_is_finished(target) || target->has_noted_cut)
        return;
    /* The trigger is another good end, and the log itself shows if none came. */
    if (plan->awaits_trigger)
        return;
    if (!plan_is_open_ended(plan)) {
        warn("no line matched --until before the recording ended");
        return;
    }
    board_note(target, RUN_NOTE_CUT_SHORT, "no line matched --until before the recording ended");
    if (target->is_disconnected)
        return;
    target->failure = fail(
        EXIT_UNUSABLE, "no line matched --until within %g s; check the pattern, or raise --timeout",
        (double)plan->limit_ms / MS_PER_SECOND);
}

void explain_ending(board *target) {
    report_ending(target);
    if (target->failure && target->has_samples && !target->has_noted_cut)
        board_note(target, RUN_NOTE_CUT_SHORT, "an error ended the run early");
}

static bool is_wrong_rate(const board *target, double achieved_hz) {
    if (achieved_hz <= 0 || target->has_checked_rate || target->plan->only_listens)
        return false;
    double asked_hz = (double)target->plan->hz;
    double seconds = (double)(os_now_ms() - target->start_ms) / MS_PER_SECOND;
    double samples = fmax(achieved_hz * seconds, 1);
    double tolerance = fmax(rate_tolerance, dither_share / sqrt(samples));
    return fabs(achieved_hz - asked_hz) > tolerance * asked_hz;
}

#define WRONG_RATE "asked for %" PRIu64 " Hz, and the target sampled at %.0f Hz"

void check_rate(board *target, double achieved_hz) {
    if (is_wrong_rate(target, achieved_hz))
        board_note(target, RUN_NOTE_WRONG_RATE, WRONG_RATE, target->plan->hz, achieved_hz);
    if (achieved_hz > 0)
        target->has_checked_rate = true;
}

void check_rate_afterwards(const board *target, double achieved_hz) {
    if (is_wrong_rate(target, achieved_hz))
        warn(WRONG_RATE "; choose a --freq that its timer can make", target->plan->hz, achieved_hz);
}
