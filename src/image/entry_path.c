#include "image/entry_path.h"

#include "image/frame_layout.h"
#include "image/routine.h"

/* Every instruction set with a link register aligns its instructions to at least this. */
enum { HALFWORD = 2 };

typedef struct {
    frame_layout layout; /* before the instruction */
    bool is_reached;
} halfword_frame;

typedef struct entry_paths {
    path_finding finding;    /* for the function as a whole */
    halfword_frame frames[]; /* one for each halfword of the function */
} entry_paths;

typedef struct {
    uint64_t address;
    frame_layout layout;
} path_start;

typedef VEC(path_start) path_list;

/* The pass over one function. It ends when `found` no longer gives rules. */
typedef struct {
    image *program;
    const symbol *function;
    const routine *known;
    entry_paths *found;
    path_list after_jumps;
    /* These wait for all others, since the code after a call that never returns belongs to another
     * path. */
    path_list after_calls;
    bool has_whole_exit; /* some path leaves with SP as it was at the entry */
    bool has_checked_call;
} path_pass;

static bool starts_instruction(const path_pass *pass, uint64_t address) {
    if (address < pass->function->start || address >= pass->function->end)
        return false;
    return (pass->known->marks[address - pass->function->start] & MARK_SIZE) != 0;
}

static halfword_frame *frame_at_address(const path_pass *pass, uint64_t address) {
    return &pass->found->frames[(address - pass->function->start) / HALFWORD];
}

/* False without CFI. */
static bool layout_by_cfi(const path_pass *pass, uint64_t address, frame_layout *layout) {
    frame_rule rule;
    if (!image_frame_rule(pass->program, address, &rule))
        return false;
    *layout = layout_of_rule(pass->program->rules, &rule);
    return true;
}

static int32_t depth_by_cfi(const path_pass *pass, uint64_t address) {
    frame_layout layout;
    return layout_by_cfi(pass, address, &layout) ? layout.depth : UNKNOWN_DEPTH;
}

/* For a path that meets an instruction which another has reached. */
static void join_paths(path_pass *pass, const path_start *path) {
    const frame_layout *first = &frame_at_address(pass, path->address)->layout;
    const frame_layout *second = &path->layout;
    if (first->depth == second->depth) {
        bool saves_alike = first->return_address.slot == second->return_address.slot;
        if (!saves_alike && first->depth != UNKNOWN_DEPTH)
            pass->found->finding = PATHS_SHOW_NOTHING;
        return;
    }
    /* Either code pushes in a loop, or we have gone on after a call that never returns, into a part
     * of the function that has no frame. */
    int32_t described = depth_by_cfi(pass, path->address);
    bool makes_calls = pass->known->calls.count || pass->known->calls_anywhere;
    bool may_be_false_path = described == 0 && makes_calls;
    bool is_known = first->depth != UNKNOWN_DEPTH && second->depth != UNKNOWN_DEPTH;
    bool may_be_larger = !is_known || MIN(first->depth, second->depth) >= described;
    bool refutes_cfi = described != UNKNOWN_DEPTH && may_be_larger && !may_be_false_path;
    pass->found->finding = refutes_cfi ? PATHS_REFUTE_CFI : PATHS_SHOW_NOTHING;
}

static void apply_helper(const path_pass *pass, const instruction *call, frame_layout *layout) {
    if (call->flow != FLOW_CALL ||
        !layout_apply_helper(layout, pass->program, call->target, HELPER_RETURN))
        layout->depth = UNKNOWN_DEPTH;
}

static void apply_step(const path_pass *pass, const instruction *step, path_start *path) {
    frame_layout *layout = &path->layout;
    bool knew_depth = layout->depth != UNKNOWN_DEPTH;
    layout_apply(layout, pass->program, step);
    bool calls_helper = is_call(step->flow) && step->via != pass->program->rules->link_register;
    if (calls_helper)
        apply_helper(pass, step, layout);
    if (!knew_depth || layout->depth != UNKNOWN_DEPTH)
        return;
    /* A large frame's size is in a register, and then the CFI tells of the change. */
    uint64_t next = path->address + step->size;
    if (depth_by_cfi(pass, next) != depth_by_cfi(pass, path->address))
        layout_by_cfi(pass, next, layout);
}

static void check_depth(path_pass *pass, const instruction *step, int32_t depth) {
    if (depth == UNKNOWN_DEPTH)
        return;
    if (depth < 0)
        pass->found->finding = PATHS_END_OTHER_FRAME;
    else if (depth > 0 && step->flow == FLOW_RETURN)
        pass->found->finding = PATHS_SHOW_NOTHING;
    else if (depth == 0 && (step->flow == FLOW_RETURN || step->flow == FLOW_JUMP_INDIRECT))
        pass->has_whole_exit = true;
}

/* At a call the frame is whole. If the CFI has a larger one, some instruction has moved SP unknown
 * to the decoder. One call is enough to show that of a prologue. */
static void check_first_call(path_pass *pass, uint64_t address, int32_t depth) {
    if (pass->has_checked_call || depth == UNKNOWN_DEPTH)
        return;
    pass->has_checked_call = true;
    if (depth_by_cfi(pass, address) > depth)
        pass->found->finding = PATHS_SHOW_NOTHING;
}

static void note_reached(const path_pass *pass, const path_start *path, unsigned size) {
    uint64_t end = MIN(path->address + size, pass->function->end);
    for (uint64_t address = path->address; address < end; address += HALFWORD)
        *frame_at_address(pass, address) =
            (halfword_frame){.layout = path->layout, .is_reached = true};
}

/* Follows a path up to its next jump or call, and lists the ways on from there. */
static bool follow_path(path_pass *pass, path_start path) {
    code_view code;
    if (!image_code(pass->program, path.address, &code))
        return true;
    while (pass->found->finding == PATHS_GIVE_RULE && starts_instruction(pass, path.address)) {
        if (frame_at_address(pass, path.address)->is_reached) {
            join_paths(pass, &path);
            return true;
        }
        instruction step = arch_decode(pass->program->rules, &code, path.address);
        note_reached(pass, &path, step.size);
        path_start skipped = {.address = path.address + step.size, .layout = path.layout};
        apply_step(pass, &step, &path);
        check_depth(pass, &step, path.layout.depth);
        if (is_call(step.flow))
            check_first_call(pass, path.address, path.layout.depth);
        path.address += step.size;

        if (is_call(step.flow))
            return VEC_PUSH(&pass->after_calls, path);
        if (step.flow == FLOW_NEXT)
            continue;
        if (step.conditional && !VEC_PUSH(&pass->after_jumps, skipped))
            return false;
        if (step.flow != FLOW_JUMP)
            return true;
        path.address = step.target;
    }
    return true;
}

static path_start take_last(path_list *paths) {
    paths->count--;
    return paths->at[paths->count];
}

static bool follow_all_from(path_pass *pass, path_start first) {
    if (!follow_path(pass, first))
        return false;
    while (pass->after_jumps.count || pass->after_calls.count) {
        bool is_after_call = pass->after_jumps.count == 0;
        path_start path = take_last(is_after_call ? &pass->after_calls : &pass->after_jumps);
        if (!starts_instruction(pass, path.address))
            continue;
        if (is_after_call && frame_at_address(pass, path.address)->is_reached)
            continue;
        if (!follow_path(pass, path))
            return false;
    }
    return true;
}

static bool is_padding(const path_pass *pass, uint64_t address) {
    code_view code;
    if (!image_code(pass->program, address, &code))
        return true;
    return arch_decode(pass->program->rules, &code, address).is_padding;
}

/* No known jump leads to the cases of a switch, or to where an exception is caught. */
static bool follow_unreached_code(path_pass *pass) {
    const symbol *function = pass->function;
    for (uint64_t address = function->start; address < function->end; address += HALFWORD) {
        if (pass->found->finding != PATHS_GIVE_RULE)
            break;
        if (!starts_instruction(pass, address) || frame_at_address(pass, address)->is_reached)
            continue;
        path_start path = {.address = address};
        if (is_padding(pass, address) || !layout_by_cfi(pass, address, &path.layout))
            continue;
        /* A rule that starts from the frame pointer says nothing about SP. */
        if (path.layout.depth != UNKNOWN_DEPTH && !follow_all_from(pass, path))
            return false;
    }
    return true;
}

static bool follow_function(path_pass *pass) {
    /* The cold part of a function is entered with a frame, which its CFI describes. */
    path_start entry = {.address = pass->function->start,
                        .layout = layout_at_entry(pass->program->rules)};
    bool has_cfi = layout_by_cfi(pass, entry.address, &entry.layout);
    if (!follow_all_from(pass, entry))
        return false;
    if (has_cfi)
        return follow_unreached_code(pass);
    /* Otherwise the symbol may be a label within a routine, which has a frame already. */
    bool is_entry = pass->has_whole_exit || switches_stacks(pass->known);
    if (!is_entry && pass->found->finding == PATHS_GIVE_RULE)
        pass->found->finding = PATHS_SUGGEST_RULE;
    return true;
}

static bool add_entry_paths(image *program, const symbol *function, routine *known) {
    size_t halfwords = (size_t)(function->end - function->start + 1) / HALFWORD;
    entry_paths *found = calloc(1, sizeof *found + halfwords * sizeof *found->frames);
    if (!found)
        return false;
    found->finding = PATHS_GIVE_RULE;
    path_pass pass = {.program = program, .function = function, .known = known, .found = found};
    bool ok = follow_function(&pass);
    free(pass.after_jumps.at);
    free(pass.after_calls.at);
    if (ok)
        known->entry_paths = found;
    else
        free(found);
    return ok;
}

bool follow_entry_paths(image *program, const symbol *function, uint64_t address,
                        path_finding *finding, frame_rule *rule) {
    *finding = PATHS_SHOW_NOTHING;
    if (program->rules->link_register == NO_REGISTER || program->relocatable)
        return true;
    routine *known = routine_of(program, function);
    if (!known)
        return false;
    if (!known->is_sure || address < function->start || address >= function->end)
        return true;
    if (!known->entry_paths && !add_entry_paths(program, function, known))
        return false;

    *finding = known->entry_paths->finding;
    if (*finding != PATHS_GIVE_RULE && *finding != PATHS_SUGGEST_RULE)
        return true;
    const halfword_frame *at = &known->entry_paths->frames[(address - function->start) / HALFWORD];
    if (!at->is_reached)
        *finding = PATHS_SHOW_NOTHING;
    else if (at->layout.depth == UNKNOWN_DEPTH)
        *finding = PATHS_REFUTE_CFI;
    else
        *rule = rule_of_layout(program->rules, &at->layout);
    return true;
}
