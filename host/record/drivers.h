/* One driver for each kind of firmware, and one for a board that is only listened to. */
#ifndef SCFW_HOST_RECORD_DRIVERS_H
#define SCFW_HOST_RECORD_DRIVERS_H

#include "record/board.h"

typedef enum { ROUND_DONE, ROUND_REBOOTED } round_result;

typedef struct {
    /* Leaves the sampler idle and empty. `state` is its answer to the probe. */
    void (*prepare)(board *target, reply state);
    round_result (*run_round)(board *target);
} driver;

extern const driver scfw_driver, perf_driver;

/* These report their own failures, in target->failure. */
void drive_board(board *target);
void listen_to_board(board *target);
/* Fails with the likeliest reason why the board gave no `wanted`. */
void explain_silence(board *target, const char *wanted);

/* Reads the words after a length line. Returns how many samples they are, or 0 if not all came. */
uint64_t read_printbuf_words(board *target, uint64_t length);
void report_rate(const board *target, double achieved);

#endif
