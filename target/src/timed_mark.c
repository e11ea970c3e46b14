/* The two calls that the firmware makes, which only note a mark for the next interrupt. */
#include "interrupt_mask.h"
#include "timed_marks.h"

#if SCFW_REAL_TIME

scfw_cpu_marks scfw_marks_by_cpu[SCFW_MARK_CPUS];
#if SCFW_SMP
unsigned (*volatile scfw_marking_cpu)(void);
#endif

/* With interrupts masked, so that the caller stays on its CPU. NULL if that has never recorded. */
static scfw_cpu_marks *own_marks(void) {
    unsigned cpu = 0;
#if SCFW_SMP
    if (!scfw_marking_cpu)
        return NULL;
    cpu = scfw_marking_cpu();
    if (cpu >= SCFW_MARK_CPUS)
        return NULL;
#endif
    return scfw_marks_by_cpu[cpu].console ? &scfw_marks_by_cpu[cpu] : NULL;
}

/* Adds the name if it is new. Equal names at two addresses get two numbers, which the host joins.
 */
static unsigned number_of(scfw_mark_log *log, const char *name) {
    unsigned count = log->name_count;
    for (unsigned i = 0; i < count; i++) {
        if (log->names[i] == name)
            return i + 1;
    }
    if (count == SCFW_MARK_NAMES)
        return SCFW_LOST_MARK;
    log->names[count] = name;
    SCFW_BARRIER();
    log->name_count = (uint8_t)(count + 1);
    return count + 1;
}

static void add_to_batch(scfw_mark_log *log, const char *name) {
    scfw_mark_batch *batch = &log->batches[log->filling];
    uint32_t end = batch->end;
    if (end - batch->first == SCFW_MARK_TIMES)
        scfw_give_up_first_time(batch);
    batch->end = end + 1;
    unsigned slot = scfw_mark_slot(end);
    batch->numbers[slot] = (uint8_t)number_of(log, name);
    if (log->clock)
        batch->clocks[slot] = log->clock();
}

/* This sets is_adding and then reads `running`, and the end of a recording does the opposite. So at
 * least one of the two sees what the other has written. */
static void add_while_recording(scfw_cpu_marks *marks, const char *name) {
    if (marks->is_adding) {
        marks->log.has_lost = true;
        return;
    }
    marks->is_adding = true;
    SCFW_BARRIER();
    if (marks->console->sampler.running) {
        SCFW_BARRIER();
        add_to_batch(&marks->log, name);
    }
    SCFW_BARRIER();
    marks->is_adding = false;
}

void scfw_mark(const char *name) {
    uintptr_t mask = scfw_mask_interrupts();
    scfw_cpu_marks *marks = own_marks();
    if (marks)
        add_while_recording(marks, name);
    scfw_restore_interrupts(mask);
}

void scfw_trigger(void) {
    /* Masked, so that the sample that ends the recording cannot be far from the mark. */
    uintptr_t mask = scfw_mask_interrupts();
    scfw_mark("trigger");
    for (unsigned cpu = 0; cpu < SCFW_MARK_CPUS; cpu++)
        scfw_marks_by_cpu[cpu].log.is_triggered = true;
    scfw_restore_interrupts(mask);
}

#else

void scfw_mark(const char *name) {
    (void)name;
}

void scfw_trigger(void) {
}

#endif
