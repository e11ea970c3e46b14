#include "unwind/lost_caller.h"

enum {
    /* Bounds the time for one stack. Of more calls than this, several would fit anyway. */
    MOST_CALLS_TRIED = 512,
    /* Callers in a row whose return addresses are gone too. In a throw, _Unwind_Resume has one:
     * __cxa_end_cleanup. */
    MOST_LOST_CALLERS = 1,
};

/* How well a supposed caller fits, by the word in which its own frame would end. */
typedef enum {
    FITS_NOT,
    FITS_POINTER,        /* it follows a call through a pointer, which fits any function */
    FITS_NEEDED_POINTER, /* and nothing calls the supposed caller in another way */
    FITS_CALL,           /* it follows a call that leads to the supposed caller */
} caller_fit;

typedef struct {
    caller_fit fit;
    bool is_tied; /* another function fits as well */
    stack_frame frame;
} best_caller;

typedef struct {
    size_t calls_left;
    unsigned lost_callers_left;
} search_limits;

static bool find_best_caller(const frame_cursor *walk, const failed_rules *failed,
                             search_limits *limits, best_caller *best);

/* NOLINTNEXTLINE(misc-no-recursion): MOST_LOST_CALLERS bounds it. */
static bool fit_without_word(const frame_cursor *supposed, const failed_rules *failed,
                             search_limits *limits, caller_fit *fit) {
    if (!failed->is_unsampled || !limits->lost_callers_left)
        return true;
    best_caller further;
    limits->lost_callers_left--;
    if (!find_best_caller(supposed, failed, limits, &further))
        return false;
    limits->lost_callers_left++;
    *fit = further.fit;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool fit_of(const frame_cursor *supposed, search_limits *limits, caller_fit *fit) {
    *fit = FITS_NOT;
    frame_cursor further = *supposed;
    failed_rules failed;
    step_result result = follow_rules(&further, REACH_YES, &failed);
    if (result == STEP_TAKEN || result == STEP_AT_ROOT) {
        *fit = FITS_CALL;
        return true;
    }
    if (result == STEP_FAILED)
        result = follow_rules(&further, REACH_MAYBE, &failed);
    if (result == STEP_FAILED)
        return fit_without_word(supposed, &failed, limits, fit);
    if (result != STEP_TAKEN)
        return result != STEP_NO_MEMORY;

    const place *at = &supposed->frame.code->at;
    bool is_called = true;
    if (at->symbol && !is_called_directly(at->program, at->symbol, &is_called))
        return false;
    *fit = is_called ? FITS_POINTER : FITS_NEEDED_POINTER;
    return true;
}

static void keep_better(best_caller *best, caller_fit fit, const stack_frame *frame) {
    if (fit > best->fit)
        *best = (best_caller){.fit = fit, .frame = *frame};
    else if (fit == best->fit && fit != FITS_NOT)
        best->is_tied |= frame->code->at.symbol != best->frame.code->at.symbol;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool find_best_caller(const frame_cursor *walk, const failed_rules *failed,
                             search_limits *limits, best_caller *best) {
    *best = (best_caller){.fit = FITS_NOT};
    if (!failed->rule || !walk->frame.code->at.symbol)
        return true;
    call_list calls;
    if (!find_calls_to(walk->cache, walk->frame.code, &calls))
        return false;
    if (calls.count > limits->calls_left)
        return true;
    limits->calls_left -= calls.count;
    for (size_t i = 0; i < calls.count; i++) {
        uint64_t return_address = walk->cache->return_addresses.at[calls.first + i];
        site *caller;
        if (!find_caller(walk->cache, return_address, walk->frame.code, REACH_YES, &caller))
            return false;
        if (!caller)
            continue;
        frame_cursor supposed = *walk;
        leave_frame(&supposed, failed->rule, failed->top, caller, return_address);
        caller_fit fit;
        if (!fit_of(&supposed, limits, &fit))
            return false;
        keep_better(best, fit, &supposed.frame);
    }
    return true;
}

step_result deduce_caller(frame_cursor *walk, const failed_rules *failed) {
    search_limits limits = {.calls_left = MOST_CALLS_TRIED, .lost_callers_left = MOST_LOST_CALLERS};
    best_caller best;
    if (!find_best_caller(walk, failed, &limits, &best))
        return STEP_NO_MEMORY;
    if (best.fit == FITS_NOT || best.is_tied)
        return STEP_FAILED;
    walk->frame = best.frame;
    return STEP_GUESSED;
}
