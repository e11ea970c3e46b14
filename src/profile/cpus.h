/* The CPUs that a profile's samples were taken on, and the user's choice among them. */
#ifndef SCFW_PROFILE_CPUS_H
#define SCFW_PROFILE_CPUS_H

#include "base/text.h"
#include "profile/profile.h"

/* Ascending, and each once. */
typedef VEC(uint32_t) cpu_list;

/* Adds the CPUs of a value of --cpu, such as "0,2-3". */
bool cpus_add(cpu_list *cpus, const char *value, diag *log);
bool cpus_hold(const cpu_list *cpus, uint32_t cpu);
/* As "0,2,3". */
void put_cpus(text *out, const cpu_list *cpus);

/* Whether samples have unlike CPUs. */
bool has_several_cpus(const profile *model);
/* How many CPUs the profile's time is the sum of: those with samples, and if `chosen` is not empty,
 * in that. A profile without a rate has no time, and gives 0. */
size_t count_timed_cpus(const profile *model, const cpu_list *chosen);

/* Fails unless each sample has a CPU, and each of `chosen` has samples. `option` and `whose`, such
 * as "the input", are for the message. */
bool require_cpus(const profile *model, const cpu_list *chosen, const char *option,
                  const char *whose);

#endif
