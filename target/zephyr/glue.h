/* What the module's parts give each other. The build picks one timer and one context file. */
#ifndef SCFW_TARGET_ZEPHYR_GLUE_H
#define SCFW_TARGET_ZEPHYR_GLUE_H

#include "scfw_sampler.h"

/* 0 if the timer is not ready. */
uint32_t scfw_timer_hz(void);
void scfw_timer_start(scfw_sampler *sampler, uint32_t period);
void scfw_timer_stop(scfw_sampler *sampler);

/* From the timer's callback: scfw_sample for the code that its interrupt interrupted. */
void scfw_sample_interrupted(scfw_sampler *sampler, uint32_t ticks);

#endif
