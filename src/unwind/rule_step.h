/* The steps of unwinding that follow a frame rule. */
#ifndef SCFW_UNWIND_RULE_STEP_H
#define SCFW_UNWIND_RULE_STEP_H

#include "unwind/site.h"
#include "unwind/snapshot.h"

typedef struct {
    snapshot_registers registers; /* SNAPSHOT_NOTHING where a value is not known */
    site *code;                   /* at the PC */
    /* The function is halfway through a helper (frame_layout.h), so that none of its site's rules
     * holds, but this one. */
    bool is_in_helper;
    frame_rule rule_in_helper;
} stack_frame;

/* The unwinding of one snapshot. */
typedef struct {
    site_cache *cache;
    stack_view stack; /* a step drops the words below the frame that it starts from */
    stack_frame frame;
    bool in_handler;     /* elsewhere, what looks like EXC_RETURN is a small negative number */
    bool is_whole_stack; /* the target scanned up to the stack's top */
    truncation failure;  /* why the last step has failed */
} frame_cursor;

typedef enum {
    STEP_TAKEN,   /* by a rule */
    STEP_GUESSED, /* taken, but not by a rule that is known to hold */
    STEP_AT_ROOT, /* the function has no caller */
    STEP_FAILED,  /* its caller was not found */
    STEP_NO_MEMORY,
} step_result;

/* What rules that have found no caller still show about the frame. */
typedef struct {
    uint64_t known_top;     /* it reaches at least up to here */
    bool is_beyond_scan;    /* it ends above the words that the target has looked at */
    bool is_unsampled;      /* the return address is in a register that no sample holds, or gone */
    bool has_empty_slot;    /* the target did not keep the word that holds the return address */
    const frame_rule *rule; /* the last that has led to a top, or NULL */
    uint64_t top;           /* by that rule */
} failed_rules;

/* Takes the step only if a rule finds the return address of a call that leads to the frame, at
 * least as surely as `least`. */
step_result follow_rules(frame_cursor *walk, reach least, failed_rules *failed);

/* Fails unless the PC lies in a helper (frame_layout.h). */
step_result leave_helper(frame_cursor *walk);

/* Goes to the caller's frame. The call has overwritten both of its link registers. */
void enter_caller(stack_frame *frame, site *caller, uint64_t pc, uint64_t sp);
/* The same from a frame that ends at `top`, and the rule then restores the frame pointer. */
void leave_frame(frame_cursor *walk, const frame_rule *rule, uint64_t top, site *caller,
                 uint64_t return_address);

#endif
