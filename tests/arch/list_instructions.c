/* Prints every instruction of an ELF's functions, for comparison with objdump. */
#include "image/catalog.h"
#include "image/routine.h"

#include <inttypes.h>

static void list_function(image *program, const symbol *function) {
    const routine *facts = routine_of(program, function);
    code_view code;
    for (uint64_t at = function->start; facts && facts->is_sure && at < function->end; at++) {
        if (!facts->marks[at - function->start] || !image_code(program, at, &code))
            continue;
        instruction step = arch_decode(program->rules, &code, at);
        printf("%" PRIx64 " %d %s ", at, step.size, is_call(step.flow) ? "call" : "other");
        if (step.flow == FLOW_CALL || step.flow == FLOW_JUMP)
            printf("%" PRIx64 "\n", step.target);
        else
            puts("-");
    }
}

int main(int count, char **words) {
    catalog symbols = {0};
    image *program;
    if (count != 2 || !catalog_try_load(&symbols, words[1], &program) || !program)
        return 1;
    for (size_t i = 0; i < program->symbols.count; i++)
        if (program->symbols.at[i].sized)
            list_function(program, &program->symbols.at[i]);
    image_free(program);
    catalog_free(&symbols);
    return 0;
}
