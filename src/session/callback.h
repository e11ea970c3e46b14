/* The consumer that hands each named sample to the library's user. */
#ifndef SCFW_SESSION_CALLBACK_H
#define SCFW_SESSION_CALLBACK_H

#include "profile/profile.h"
#include "stream/sink.h"

/* Starts zeroed but for the first three fields. */
typedef struct {
    scfw_sample_fn handler;
    void *context;
    const profile *model;
    table frames; /* by the profile's id; the values are of type scfw_frame */
    VEC(const scfw_frame *) chain;
} sample_callback;

sample_sink callback_sink(sample_callback *callback);
void callback_free(sample_callback *callback);

#endif
