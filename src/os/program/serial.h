/* A local serial port or pseudo-terminal. */
#ifndef SCFW_OS_PROGRAM_SERIAL_H
#define SCFW_OS_PROGRAM_SERIAL_H

#include "os/program/stream.h"

typedef enum { OS_SERIAL_DTR, OS_SERIAL_RTS } os_serial_line;

bool os_serial_supports_baud(unsigned long baud);
unsigned long os_serial_lowest_baud(void);
unsigned long os_serial_highest_baud(void);

/* Fails with OS_ERROR_BUSY if another program holds the port. Close the stream whether or not this
 * succeeds; that puts the port's settings back. */
bool os_serial_open(os_stream *port, const char *name);
/* Eight data bits, no parity and one stop bit, and every byte passes unchanged. */
bool os_serial_configure(os_stream *port, unsigned long baud);

/* These fail if the port has no modem lines. */
bool os_serial_raise_line(os_stream *port, os_serial_line line);
bool os_serial_drop_line(os_stream *port, os_serial_line line);

#endif
