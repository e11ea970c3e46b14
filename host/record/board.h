/* The conversation with a board: commands out, replies in, and every byte into the transcript. */
#ifndef SCFW_HOST_RECORD_BOARD_H
#define SCFW_HOST_RECORD_BOARD_H

#include "record/plan.h"
#include "record/reply.h"
#include "record/transcript.h"

enum { BOARD_BUFFER_SIZE = 4096, PROBE_WAIT_MS = 1000 };

typedef struct {
    const record_plan *plan;
    board_link link;
    transcript *log;
    char unread[BOARD_BUFFER_SIZE];
    size_t next, end;
    text line, shown, command;
    char last_line[200];
    uint64_t bytes, odd_bytes, end_records;
    uint64_t round;   /* from 1; 0 before the first */
    bool has_samples; /* the transcript holds some of a dump */
    bool has_sent, awaits_echo, met_until, is_lost;
    exit_status failure;  /* it has been reported */
    const char *activity; /* for the progress line */
    int64_t started;
} board;

/* Ctrl-C, and SIGTERM and SIGHUP alike, are counted from here on. */
void catch_interrupts(bool catching);
int interrupts(void);

/* Nothing more can be done: the link is lost, a failure was reported, or Ctrl-C came twice. */
bool board_is_over(const board *target);
/* The user wants no further round. */
bool board_should_stop(const board *target);

/* Sends one line. */
FORMATS(2) void board_send(board *target, const char *format, ...);
/* Sends `verb` with the duration, the rate and --record-args, as both samplers take them. */
void board_send_record(board *target, const char *verb, int64_t duration_ms);
/* Sends --send, if it has not been sent since the board booted. */
void board_start_workload(board *target);

/* Reads up to the first reply of a wanted kind. Gives none when the time is up, when the board is
 * over, and at a Ctrl-C. */
reply board_await(board *target, unsigned wanted, int64_t wait_ms);
/* The same within --timeout, and a first Ctrl-C does not end it. */
reply board_answer(board *target, unsigned wanted);

/* Reports that `what` did not come, unless the board is over for another reason. */
void board_fail_to(board *target, const char *what);
void board_free(board *target);

#endif
