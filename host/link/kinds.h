/* The kinds of link, for link.c to choose from. */
#ifndef SCFW_HOST_LINK_KINDS_H
#define SCFW_HOST_LINK_KINDS_H

#include "link/link.h"

exit_status serial_check(const link_settings *settings);
exit_status serial_open(board_link *link, const link_settings *settings);
exit_status tcp_check(const link_settings *settings);
exit_status tcp_open(board_link *link, const link_settings *settings);
exit_status ssh_check(const link_settings *settings);
exit_status ssh_open(board_link *link, const link_settings *settings);
exit_status exec_open(board_link *link, const link_settings *settings);

/* Runs a program with its standard input and output as the link. Ctrl-C does not reach it. With
 * `own_group`, its descendants end with it, and it cannot use the terminal. */
exit_status process_open(board_link *link, char *const *words, bool own_group);

/* False if the time ran out, or a signal came. */
bool wait_for(int fd, short events, int64_t wait_ms);
void pause_ms(int64_t wait_ms);
void make_private(int fd);

#endif
