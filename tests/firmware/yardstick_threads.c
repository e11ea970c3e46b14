/* A thread for each activity, and the tick that releases them. */
#include "yardstick_threads.h"
#include "yardstick.h"
#include "yardstick_kernel.h"

/* How often a hog that is off looks whether it has been switched on. */
enum { HOG_PERIODS = 10 };

static kernel_event *control_is_due;
static kernel_event *work_is_due;
static kernel_event *cooperative_is_due;
static kernel_event *masked_is_due;
static kernel_event *logging_is_due;
static kernel_event *hog_is_due;

static void run_at_each(kernel_event *is_due, void (*activity)(void)) {
    for (;;) {
        kernel_wait(is_due);
        activity();
    }
}

static void control_thread(void) {
    for (;;)
        yardstick_run_control(kernel_wait(control_is_due));
}

static void work_queue_thread(void) {
    kernel_make_cooperative();
    run_at_each(work_is_due, yardstick_run_work_item);
}

static void cooperative_thread(void) {
    kernel_make_cooperative();
    run_at_each(cooperative_is_due, yardstick_run_cooperative);
}

static void masked_thread(void) {
    run_at_each(masked_is_due, yardstick_run_masked);
}

static void logging_thread(void) {
    run_at_each(logging_is_due, yardstick_run_logging);
}

static void hog_thread(void) {
    run_at_each(hog_is_due, yardstick_run_hog);
}

void threads_start(void) {
    control_is_due = kernel_new_event();
    work_is_due = kernel_new_event();
    cooperative_is_due = kernel_new_event();
    masked_is_due = kernel_new_event();
    logging_is_due = kernel_new_event();
    hog_is_due = kernel_new_event();
    kernel_new_thread("control", control_thread, PRIORITY_CONTROL);
    kernel_new_thread("work", work_queue_thread, PRIORITY_WORK_QUEUE);
    kernel_new_thread("cooperative", cooperative_thread, PRIORITY_COOPERATIVE);
    kernel_new_thread("masked", masked_thread, PRIORITY_MASKED);
    kernel_new_thread("logging", logging_thread, PRIORITY_LOGGING);
    kernel_new_thread("hog", hog_thread, PRIORITY_HOG);
}

void threads_tick(void) {
    static uint32_t ticks;
    ticks++;
    kernel_signal(control_is_due);
    if (ticks % WORK_ITEM_PERIODS == 0)
        kernel_signal(work_is_due);
    if (ticks % COOPERATIVE_PERIODS == 0)
        kernel_signal(cooperative_is_due);
    if (ticks % MASKED_PERIODS == 0)
        kernel_signal(masked_is_due);
    if (ticks % LOGGING_PERIODS == 0)
        kernel_signal(logging_is_due);
    if (ticks % HOG_PERIODS == 0)
        kernel_signal(hog_is_due);
    if (ticks % TIMER_CALLBACK_PERIODS == 0)
        yardstick_run_timer_callback();
}
