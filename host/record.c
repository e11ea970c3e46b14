/* `record`: saves what a board prints, and then reads that log as the main form would. */
#include "commands.h"
#include "output.h"
#include "record/diagnosis.h"
#include "record/drivers.h"
#include "steps.h"

#include "os/program/clock.h"
#include "os/program/signals.h"

static bool discard_bytes(void *context, const void *bytes, size_t size) {
    (void)context;
    (void)bytes;
    (void)size;
    return true;
}

/* The doctor refuses any input that is no ELF. */
static exit_status check_inputs_are_firmware(scfw_session *session) {
    return exit_status_of(session, scfw_write(session, SCFW_FORMAT_DOCTOR, discard_bytes, NULL));
}

/* A bad -o should show before the recording, not after it. */
static exit_status check_output(const arguments *given) {
    const char *path = option_value(given, HOST_OUTPUT);
    /* Opening a pipe or a device just to try it would disturb its reader. */
    if (!path || os_path_info(path).kind == OS_FILE_SPECIAL)
        return EXIT_DONE;
    output out;
    exit_status status = output_open(&out, path, given);
    if (status)
        return status;
    output_discard(&out);
    return EXIT_DONE;
}

static void connect_and_capture(board *target) {
    target->failure = connection_open(&target->connection, &target->plan->connection);
    if (target->failure)
        return;
    inform("saving the board's log in %s", target->log->path.at);
    target->start_ms = os_now_ms();
    if (target->plan->only_listens)
        listen_to_board(target);
    else
        drive_board(target);
    explain_ending(target);
}

static void capture(board *target) {
    live_start(&target->live);
    os_start_counting_interrupts();
    connect_and_capture(target);
    live_end(&target->live);
    connection_close(&target->connection);
    os_stop_counting_interrupts();
}

/* The saved log gives the better message, since that names the file and the dump. */
static exit_status refuse_elf(const board *target, scfw_session *session) {
    scfw_status status = scfw_finish(session);
    if (status == SCFW_WRONG_IMAGE)
        return exit_status_of(session, status);
    return fail(EXIT_WRONG_ELF, "%s", target->preview.refusal);
}

/* Samples that came before a failure still make a profile. */
static exit_status capture_and_write(board *target, scfw_session *session, const arguments *given,
                                     scfw_format format) {
    exit_status status = transcript_open(target->log, given);
    if (status)
        return status;
    status = check_output(given);
    if (status)
        return status;
    capture(target);
    if (!target->has_samples)
        return target->failure;

    status = add_input(session, target->log->path.at);
    if (status)
        return status;
    if (preview_refuses_elf(&target->preview))
        return refuse_elf(target, session);
    status = write_result_and_summary(session, given, format);
    if (status)
        return status;
    check_rate_afterwards(target, scfw_sample_rate(session));
    return target->failure;
}

static exit_status carry_out(const record_plan *plan, scfw_session *session,
                             const arguments *given) {
    scfw_format format;
    exit_status status = choose_format(given, &format);
    if (status)
        return status;
    status = apply_arguments(session, given);
    if (status)
        return status;
    status = check_inputs_are_firmware(session);
    if (status)
        return status;

    transcript log;
    board target = {
        .plan = plan, .log = &log, .preview = {.given = given}, .live = {.given = given}};
    status = capture_and_write(&target, session, given, format);
    board_free(&target);
    transcript_close(&log);
    return status;
}

exit_status run_record(scfw_session *session, const arguments *given) {
    record_plan plan;
    exit_status status = read_plan(given, &plan);
    if (!status)
        status = carry_out(&plan, session, given);
    plan_free(&plan);
    return status;
}
