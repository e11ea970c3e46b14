/* What --live shows, as text. */
#ifndef SCFW_HOST_RECORD_LIVE_TEXT_H
#define SCFW_HOST_RECORD_LIVE_TEXT_H

#include "record/live_shares.h"

#include "base/text.h"
#include "os/program/console.h"

/* Lines that fill no more than `room`, once they are cut to its width. */
void put_live_table(text *out, const live_shares *shares, const char *status, os_window_size room);
/* The top of that table, as one line without a newline. */
void put_live_line(text *out, const live_shares *shares);

#endif
