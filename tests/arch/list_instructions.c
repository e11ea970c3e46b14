/* Prints every instruction of an ELF's functions, for comparison with objdump. */
#include "image/catalog.h"
#include "image/routine.h"

#include <inttypes.h>
#include <stdio.h>

static void print_instruction(uint64_t address, const instruction *step) {
    printf("%" PRIx64 " %d %s ", address, step->size, is_call(step->flow) ? "call" : "other");
    if (step->flow == FLOW_CALL || step->flow == FLOW_JUMP)
        printf("%" PRIx64 "\n", step->target);
    else
        puts("-");
}

static void list_function(image *program, const symbol *function) {
    const routine *known = routine_of(program, function);
    if (!known || !known->is_sure)
        return;
    for (uint64_t at = function->start; at < function->end; at++) {
        code_view code;
        bool starts_instruction = known->marks[at - function->start] != 0;
        if (!starts_instruction || !image_code(program, at, &code))
            continue;
        instruction step = arch_decode(program->rules, &code, at);
        print_instruction(at, &step);
    }
}

int main(int count, char **words) {
    catalog symbols = {0};
    image *program = NULL;
    if (count == 2)
        catalog_try_load(&symbols, words[1], &program);
    if (!program)
        return 1;
    for (size_t i = 0; i < program->symbols.count; i++)
        if (program->symbols.at[i].sized)
            list_function(program, &program->symbols.at[i]);
    image_free(program);
    catalog_free(&symbols);
    return 0;
}
