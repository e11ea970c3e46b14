/* One driver for each kind of firmware, and one for a board that is only listened to. All report
 * their own failures, in target->failure. */
#ifndef SCFW_HOST_RECORD_DRIVERS_H
#define SCFW_HOST_RECORD_DRIVERS_H

#include "record/board.h"

typedef enum {
    ROUND_COMPLETE,
    ROUND_CUT_SHORT, /* by a failure, a lost connection, a wrong ELF or the user */
    ROUND_REBOOTED,
} round_result;

typedef struct {
    /* Leaves the sampler idle and empty, given its answer to the probe. */
    void (*prepare)(board *target, reply probe_answer);
    round_result (*run_round)(board *target);
} driver;

extern const driver scfw_driver;
extern const driver perf_driver;

void drive_board(board *target);
void listen_to_board(board *target);

#endif
