#include "commands.h"
#include "output.h"
#include "record/drivers.h"

static bool discard(void *context, const void *bytes, size_t size) {
    (void)context, (void)bytes, (void)size;
    return true;
}

/* Opening a pipe or a device just to try it would disturb its reader. */
static exit_status check_output(const arguments *given) {
    const char *path = option_value(given, HOST_OUTPUT);
    struct stat file;
    output out;
    if (!path || (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)))
        return EXIT_DONE;
    exit_status status = output_open(&out, path, given);
    output_close(&out, false);
    return status;
}

static void report_ending(board *target) {
    const record_plan *plan = target->plan;
    if (!target->has_samples && !target->failure)
        explain_silence(target, "a dump");
    if (target->failure || interrupts())
        return;
    if (target->is_lost && !plan->listens)
        warn("%s: the link was lost; the profile holds what had come", target->link.name);
    else if (plan->until && !target->met_until && (plan->duration_ms || target->is_lost))
        warn("no line matched --until before the recording ended");
    else if (plan->until && !target->met_until)
        target->failure =
            fail(EXIT_UNUSABLE,
                 "no line matched --until within %g s; check the pattern, or raise --timeout",
                 (double)plan->limit_ms / 1000);
}

static void capture_from(board *target, bool is_strict) {
    catch_interrupts(true);
    target->failure = link_open(&target->link, &target->plan->link);
    if (!target->failure) {
        inform("saving the board's log in %s", target->log->path.at);
        target->started = now_ms();
        (target->plan->listens ? listen_to_board : drive_board)(target);
        report_ending(target);
    }
    if (is_strict && target->is_lost && !target->plan->listens && !target->failure)
        target->failure = fail(EXIT_UNUSABLE,
                               "the recording was cut short, which --strict refuses; record again");
    link_close(&target->link);
    catch_interrupts(false);
}

static exit_status record_into(scfw_session *session, const arguments *given,
                               const record_plan *plan, scfw_format format) {
    transcript log;
    board target = {.plan = plan, .log = &log};
    exit_status status = transcript_open(&log, given);
    if (!status)
        status = check_output(given);
    if (!status)
        capture_from(&target, option_value(given, SCFW_OPTION_STRICT) != NULL);
    if (target.has_samples) {
        status = exit_status_of(session, scfw_add_input(session, log.path.at));
        if (!status)
            status = write_result(session, given, format, option_value(given, HOST_OUTPUT), true);
        if (!status && !plan->listens)
            report_rate(&target, scfw_sample_rate(session));
    }
    board_free(&target);
    transcript_close(&log);
    return status ? status : target.failure;
}

exit_status run_record(const arguments *given) {
    record_plan plan;
    scfw_format format;
    scfw_session *session = NULL;
    exit_status status = read_plan(given, &plan);
    if (!status)
        status = choose_format(given, &format);
    if (!status)
        status = open_session(given, &session);
    if (!status)
        status = add_inputs(session, given->files.at, given->files.count);
    /* The doctor refuses any input that is no ELF. */
    if (!status)
        status = exit_status_of(session, scfw_write(session, SCFW_FORMAT_DOCTOR, discard, NULL));
    if (!status)
        status = record_into(session, given, &plan, format);
    scfw_session_free(session);
    pattern_free(plan.until);
    return status;
}
