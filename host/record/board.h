/* The conversation with a board: commands out, replies in, and every byte into the transcript. */
#ifndef SCFW_HOST_RECORD_BOARD_H
#define SCFW_HOST_RECORD_BOARD_H

#include "record/cut_reply.h"
#include "record/live.h"
#include "record/plan.h"
#include "record/preview.h"
#include "record/transcript.h"

enum {
    /* The most that one read takes. Any size works; a terminal buffers this much. */
    BOARD_READ_SIZE = 4096,
    /* Far above any reply or command. The rest of a longer line goes only to the transcript. */
    BOARD_LINE_LIMIT = 4096,
    /* Enough of a line to recognise it in a message. */
    BOARD_QUOTE_SIZE = 200,
    /* A busy target prints a few bytes at a time, and takes half a second for a line. */
    BOARD_SLOWEST_LINE_MS = 2000,
};

typedef struct {
    const record_plan *plan;
    board_connection connection;
    transcript *log;
    round_preview preview;
    live_view live;

    /* Bytes on their way to becoming lines. */
    char received[BOARD_READ_SIZE];
    size_t received_size;
    size_t received_used;
    text raw_line;   /* since the last line end */
    text shown_line; /* working space for as_terminal_shows */
    cut_reply reply_pieces;
    bool is_in_cut_line; /* of a recording, whose pieces then stand before other lines */

    /* What has been said. */
    char last_command[BOARD_LINE_LIMIT - sizeof "\r\n" + 1];
    char last_line[BOARD_QUOTE_SIZE]; /* the last refusal, or line of the application's */
    uint64_t byte_count;
    uint64_t garbled_byte_count; /* those that no console prints */
    uint64_t dump_lines;         /* in this round, of dumps that are not empty */
    bool has_samples;            /* some of a dump has come, in any round */
    bool has_sent_workload;      /* since the board booted */
    bool awaits_workload_echo;
    bool has_met_until;

    uint64_t round; /* from 1; 0 before the first */
    bool has_checked_rate;
    bool has_noted_cut; /* the log says why the run was cut short */
    bool is_disconnected;
    exit_status failure; /* it has been reported */

    /* For the progress line. */
    const char *activity;
    int64_t start_ms;
} board;

/* The user has pressed Ctrl-C, to stop recording and keep the samples. */
bool user_has_interrupted(void);
/* Nothing more can be done: the connection is lost, a failure was reported, or Ctrl-C came twice.
 */
bool board_is_unusable(const board *target);
/* No further round is wanted: a failure was reported, the ELF is wrong, --until has matched, or
 * Ctrl-C came. */
bool board_is_finished(const board *target);
/* That, or the connection is lost. */
bool board_should_stop(const board *target);
/* --timeout: the longest wait for a reply. */
int64_t board_timeout_ms(const board *target);

void board_begin_round(board *target);

/* Sends one line. */
PRINTF_LIKE(2) void board_send(board *target, const char *format, ...);
/* Sends `verb` with the duration, the rate and --record-args, as both samplers take them. */
void board_send_start(board *target, const char *verb, int64_t duration_ms);
/* Sends --send, if it has not been sent since the board booted. */
void board_start_workload(board *target);

/* Reads up to the first reply of a wanted kind. Gives REPLY_NONE when the time is up, when the
 * board is unusable, at a Ctrl-C, and when the ELF turns out to be wrong. */
reply board_await(board *target, unsigned wanted, int64_t wait_ms);
/* The same within --timeout, and neither a first Ctrl-C nor a wrong ELF ends it. */
reply board_await_answer(board *target, unsigned wanted);
/* Whether what has come since the last line end is the start of a recording's line. */
bool board_has_begun_recording_line(const board *target);

/* Tries until the deadline to get a lost connection back. */
bool board_reconnect(board *target, int64_t deadline);
/* Writes into the log what is wrong with the run, so that it becomes a doubt in the profile. `kind`
 * is one from base/run_note.h. Call it between dumps. */
PRINTF_LIKE(3) void board_note(board *target, const char *kind, const char *cause_format, ...);

/* Moves any samples that have come, which are from an earlier run, out of the transcript. False
 * if there are none, or a failure was reported before. */
bool board_set_leftovers_aside(board *target);
/* Reports that the board did not do `what`, unless it is unusable for another reason. */
void board_fail_to(board *target, const char *what);
void board_free(board *target);

#endif
