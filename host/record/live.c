#include "record/live.h"

#include "record/live_text.h"
#include "record/preview.h"

#include "os/program/clock.h"
#include "os/program/console.h"

enum {
    /* Often enough to look alive, and seldom enough to read. */
    REDRAW_PERIOD_MS = 250,
    /* Where each update adds a line to a log. */
    LINE_PERIOD_MS = 2000,
};

static void on_sample(void *context, const scfw_named_sample *sample) {
    live_view *live = context;
    live_shares_add(&live->shares, sample);
}

/* Its warnings and failures are left to the reading of the saved log. */
static void open_session(live_view *live) {
    live->session = open_preview_session(live->given);
    live->has_fed = false;
    if (live->session)
        scfw_on_sample(live->session, on_sample, live);
}

void live_start(live_view *live) {
    if (!has_option(live->given, HOST_LIVE))
        return;
    live->shares = live_shares_empty();
    live->shares.names_inlined = has_option(live->given, SCFW_OPTION_INLINE);
    open_session(live);
    live->is_on = live->session != NULL;
    if (!live->is_on)
        warn("--live cannot read a firmware that comes through a pipe; give it as a file");
}

void live_feed(live_view *live, const char *bytes, size_t size) {
    if (!live->session || size == 0)
        return;
    scfw_feed(live->session, bytes, size);
    live->has_fed = true;
}

static void report_in_a_line(live_view *live) {
    if (live->shares.samples == live->samples_reported)
        return;
    text line = {0};
    put_live_line(&line, &live->shares);
    show_line("%s", text_string(&line));
    free(line.at);
    live->samples_reported = live->shares.samples;
    live->next_update_ms = os_now_ms() + LINE_PERIOD_MS;
}

void live_end_round(live_view *live) {
    if (!live->session || !live->has_fed)
        return;
    scfw_finish(live->session);
    scfw_session_free(live->session);
    open_session(live);
    if (os_standard_error_is_terminal())
        live->next_update_ms = 0;
    else
        report_in_a_line(live);
}

static void redraw(live_view *live, const char *status) {
    text lines = {0};
    put_live_table(&lines, &live->shares, status, panel_room());
    show_panel(text_span(&lines));
    free(lines.at);
    live->next_update_ms = os_now_ms() + REDRAW_PERIOD_MS;
}

void live_update(live_view *live, const char *status) {
    if (!live->is_on || os_now_ms() < live->next_update_ms)
        return;
    if (os_standard_error_is_terminal())
        redraw(live, status);
    else
        report_in_a_line(live);
}

void live_end(live_view *live) {
    if (!live->is_on)
        return;
    clear_progress();
    scfw_session_free(live->session);
    live_shares_free(&live->shares);
    *live = (live_view){.given = live->given};
}
