/* The sampler in Zephyr, as calls. Call these from a thread. The output goes to "scfw,uart" or
 * to the console; each returns false if it gave an error. */
#ifndef SCFW_SCFW_ZEPHYR_H
#define SCFW_SCFW_ZEPHYR_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both return at once. With 0 milliseconds they go on until scfw_zephyr_stop. */
bool scfw_zephyr_record(uint32_t milliseconds, uint32_t hz);
bool scfw_zephyr_stream(uint32_t milliseconds, uint32_t hz);
/* Likewise, as a flight recorder, which scfw_trigger ends. It needs scfw_mark.h. */
bool scfw_zephyr_watch(uint32_t milliseconds, uint32_t hz);

void scfw_zephyr_stop(void);
/* Prints what scfw_zephyr_record or scfw_zephyr_watch has recorded. */
bool scfw_zephyr_dump(void);

#ifdef __cplusplus
}
#endif

#endif
