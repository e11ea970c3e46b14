/* Knows the names that loggers give to the files of one log:
 *
 *     uart.log.2  uart.log.1  uart.log
 *     uart.log.2026-01-02  uart.log-20260103
 *     uart.2.log  uart.1.log  uart.log         only if the last is among the inputs
 *
 * The digits in run1.log, run-2 and run.3.log rather tell runs apart. */
#ifndef SCFW_SESSION_ROTATED_NAMES_H
#define SCFW_SESSION_ROTATED_NAMES_H

#include "session/session.h"

bool have_rotated_names(const input_list *inputs, const char *first, const char *second);

#endif
