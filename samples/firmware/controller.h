/* A made-up motor controller whose true profile is known. */
#ifndef SCFW_SAMPLES_FIRMWARE_CONTROLLER_H
#define SCFW_SAMPLES_FIRMWARE_CONTROLLER_H

void control_step(void);

#endif
