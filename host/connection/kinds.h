/* The kinds of connection, for connection.c to choose from. */
#ifndef SCFW_HOST_CONNECTION_KINDS_H
#define SCFW_HOST_CONNECTION_KINDS_H

#include "connection/connection.h"

#include "os/program/process.h"

exit_status serial_open(board_connection *connection, const connection_settings *settings);
bool serial_reopen(board_connection *connection, const connection_settings *settings);
exit_status tcp_check(const connection_settings *settings);
exit_status tcp_open(board_connection *connection, const connection_settings *settings);
bool tcp_reopen(board_connection *connection, const connection_settings *settings, int64_t wait_ms);
exit_status ssh_check(const connection_settings *settings);
exit_status ssh_open(board_connection *connection, const connection_settings *settings);
exit_status exec_open(board_connection *connection, const connection_settings *settings);

/* Runs a program with its standard input and output as the connection, and reports any failure. */
exit_status process_open(board_connection *connection, os_process_settings process);

#endif
