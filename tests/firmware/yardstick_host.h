/* Files on the host, through semihosting. They take none of the guest's time or of its UART. */
#ifndef SCFW_TESTS_FIRMWARE_YARDSTICK_HOST_H
#define SCFW_TESTS_FIRMWARE_YARDSTICK_HOST_H

#include <stddef.h>

/* Semihosting's numbers for "rb" and "wb". */
typedef enum { HOST_READ = 1, HOST_WRITE = 5 } host_mode;

/* `name` is relative to QEMU's working directory. */
int host_open(const char *name, host_mode mode);
void host_read(int file, void *data, size_t size);
void host_write(int file, const void *data, size_t size);
void host_switch_off(void);

#endif
