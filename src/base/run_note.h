/* What only `record` knows of a run, it writes into the log, and the log's reader makes a doubt of:
 *
 *     scfw-record: cut-short: the link was lost
 *
 * The second word names the kind of doubt, and the rest is its cause. */
#ifndef SCFW_BASE_RUN_NOTE_H
#define SCFW_BASE_RUN_NOTE_H

#define RUN_NOTE_MARKER "scfw-record: "

#define RUN_NOTE_CUT_SHORT "cut-short"
#define RUN_NOTE_REBOOT "reboot"
#define RUN_NOTE_REPEATED_ROUND "repeated-round"
#define RUN_NOTE_SAMPLER_ERROR "sampler-error"
#define RUN_NOTE_WRONG_RATE "wrong-rate"

#endif
