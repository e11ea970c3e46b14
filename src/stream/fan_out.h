/* Hands the same samples to several consumers, in the order in which they were added. */
#ifndef SCFW_STREAM_FAN_OUT_H
#define SCFW_STREAM_FAN_OUT_H

#include "stream/sink.h"

/* Starts zeroed; free `at`. */
typedef VEC(sample_sink) sink_list;

sample_sink fan_out_sink(sink_list *consumers);

#endif
