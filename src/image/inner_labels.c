/* A local label belongs to the routine before it if that routine runs or jumps into it, and nothing
 * nearby calls it. Where the code cannot be decoded, it does if the routine is global or typed. */
#include "image/inner_labels.h"

/* Far more than a routine written by hand. It bounds the time and memory for a damaged file. */
enum { LARGEST_FOLLOWED_CODE = 1 << 16 };

/* Zephyr's interrupt wrapper for RISC-V has 7 labels, and its table of x86-64 vectors over 250.
 * Without code to follow, a number between the two tells a routine from a row of entry points. */
enum { MOST_UNPROVEN_LABELS = 32 };

/* A routine without a size, and the local labels that follow it. */
typedef struct {
    const image *program;
    const symbol *routine;
    symbol_run labels;
    uint64_t end; /* of the code after the last label */
} labelled_code;

/* A linker script may make its labels local too, but it starts them with an underscore. */
static bool is_local_label(const symbol *entry) {
    if (entry->binding != BINDING_LOCAL || entry->sized)
        return false;
    if (entry->kind == SYMBOL_LINKER_LABEL)
        return entry->name[0] != '_';
    return entry->kind == SYMBOL_LABEL || entry->kind == SYMBOL_START_LABEL;
}

static bool is_routine_without_size(const symbol *entry) {
    return !entry->sized && entry->kind < SYMBOL_LINKER_LABEL;
}

/* `first` is the index of the first symbol after the routine's start. A local label cannot be seen
 * from another source file, so the labels end where the file changes. */
static labelled_code labels_after(const image *program, const symbol *routine, size_t first) {
    const symbol *symbols = program->symbols.at;
    const char *file = routine->binding == BINDING_LOCAL ? routine->file : symbols[first].file;
    labelled_code code = {.program = program,
                          .routine = routine,
                          .labels = {.at = &symbols[first]},
                          .end = routine->section_end};
    for (size_t i = first; i < program->symbols.count; i++) {
        const symbol *next = &symbols[i];
        if (!is_local_label(next) || next->file != file || next->start >= routine->section_end) {
            code.end = MIN(code.end, next->start);
            break;
        }
        code.labels.count++;
    }
    /* A label at the very end is another name of what comes next. */
    while (code.labels.count && code.labels.at[code.labels.count - 1].start >= code.end)
        code.labels.count--;
    return code;
}

static bool is_data_at(const image *program, uint64_t address) {
    const mapping *in_force = image_mapping_at(program, address);
    return in_force && in_force->content == MAPPING_DATA;
}

/* FLOW_INVALID, with a size of one byte, where there is data. */
static instruction instruction_at(const image *program, uint64_t address) {
    code_view bytes;
    if (is_data_at(program, address) || !image_code(program, address, &bytes))
        return (instruction){.flow = FLOW_INVALID, .size = 1};
    return arch_decode(program->rules, &bytes, address);
}

/* What is known of each byte of the code. */
enum { BYTE_REACHED = 1, BYTE_CALLED = 2 };

typedef struct {
    const labelled_code *code;
    uint8_t *marks;             /* BYTE_ flags, from the routine's start */
    VEC(uint64_t) jump_targets; /* still to be followed */
    bool jumps_by_table;
} code_flow;

/* NULL outside the code. */
static uint8_t *mark_at(const code_flow *paths, uint64_t address) {
    uint64_t start = paths->code->routine->start;
    if (address < start || address >= paths->code->end)
        return NULL;
    return &paths->marks[address - start];
}

static void mark_called(code_flow *paths) {
    uint64_t address = paths->code->routine->start;
    while (address < paths->code->end) {
        instruction step = instruction_at(paths->code->program, address);
        uint8_t *target = step.flow == FLOW_CALL ? mark_at(paths, step.target) : NULL;
        if (target)
            *target |= BYTE_CALLED;
        address += step.size;
    }
}

static bool goes_on_to_next(const instruction *step) {
    if (step->conditional)
        return true;
    return step->flow == FLOW_NEXT || step->flow == FLOW_CALL || step->flow == FLOW_CALL_INDIRECT;
}

static bool follow_from(code_flow *paths, uint64_t address) {
    for (;;) {
        uint8_t *mark = mark_at(paths, address);
        if (!mark || (*mark & BYTE_REACHED))
            return true;
        *mark |= BYTE_REACHED;
        instruction step = instruction_at(paths->code->program, address);
        if (step.flow == FLOW_JUMP && !VEC_PUSH(&paths->jump_targets, step.target))
            return false;
        /* A routine that is a mere label, as start-up code often is, leaves by such a jump. */
        if (step.flow == FLOW_JUMP_INDIRECT && paths->code->routine->kind == SYMBOL_FUNCTION)
            paths->jumps_by_table = true;
        if (!goes_on_to_next(&step))
            return true;
        address += step.size;
    }
}

static bool mark_reached(code_flow *paths) {
    if (!follow_from(paths, paths->code->routine->start))
        return false;
    while (paths->jump_targets.count) {
        paths->jump_targets.count--;
        if (!follow_from(paths, paths->jump_targets.at[paths->jump_targets.count]))
            return false;
    }
    return true;
}

/* Up to the last label that is reached, and never past one that is called. */
static size_t count_reached(const code_flow *paths) {
    symbol_run labels = paths->code->labels;
    size_t inner = 0;
    for (size_t i = 0; i < labels.count; i++) {
        const uint8_t *mark = mark_at(paths, labels.at[i].start);
        if (!mark || (*mark & BYTE_CALLED))
            break;
        if ((*mark & BYTE_REACHED) || paths->jumps_by_table)
            inner = i + 1;
    }
    return inner;
}

static bool count_by_flow(const labelled_code *code, size_t *inner) {
    code_flow paths = {.code = code,
                       .marks = calloc((size_t)(code->end - code->routine->start), 1)};
    if (!paths.marks)
        return false;
    mark_called(&paths);
    bool ok = mark_reached(&paths);
    *inner = count_reached(&paths);
    free(paths.jump_targets.at);
    free(paths.marks);
    return ok;
}

static bool can_follow(const labelled_code *code) {
    if (code->end - code->routine->start > LARGEST_FOLLOWED_CODE)
        return false;
    code_view bytes;
    return image_code(code->program, code->routine->start, &bytes);
}

/* Sets *inner to how many of the labels, from the first on, lie inside the routine. */
static bool count_inner(const labelled_code *code, size_t *inner) {
    *inner = 0;
    if (!code->labels.count)
        return true;
    if (can_follow(code))
        return count_by_flow(code, inner);
    if (!is_local_label(code->routine) && code->labels.count <= MOST_UNPROVEN_LABELS)
        *inner = code->labels.count;
    return true;
}

bool drop_inner_labels(image *program) {
    /* A list's local symbols are static functions as well as labels. */
    if (program->is_list)
        return true;
    symbol *symbols = program->symbols.at;
    size_t kept = 0;
    size_t next = 0;
    while (next < program->symbols.count) {
        const symbol *routine = &symbols[kept];
        uint64_t start = symbols[next].start;
        for (; next < program->symbols.count && symbols[next].start == start; next++) {
            symbols[kept] = symbols[next];
            kept++;
        }
        if (next == program->symbols.count || !is_routine_without_size(routine))
            continue;
        labelled_code code = labels_after(program, routine, next);
        size_t inner;
        if (!count_inner(&code, &inner))
            return false;
        next += inner;
    }
    program->symbols.count = kept;
    return true;
}
