/* The list of instruction sets, and the checks that every decoder shares. */
#include "arch/decoders.h"

#include "base/vec.h"

static const arch *const instruction_sets[] = {
    &arm_rules, &aarch64_rules, &riscv_rules, &x86_rules, &x86_64_rules, &xtensa_rules,
};

static const arch unknown_rules = {
    .name = "an unknown machine",
    .stack_register = NO_REGISTER,
    .frame_register = NO_REGISTER,
    .link_register = NO_REGISTER,
    .second_link_register = NO_REGISTER,
};

const arch *arch_of(unsigned machine) {
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++)
        if (instruction_sets[i]->machine == machine)
            return instruction_sets[i];
    return &unknown_rules;
}

instruction arch_decode(const arch *rules, const code_view *code, uint64_t address) {
    instruction out = {.via = rules->link_register, .move = {.to = NO_REGISTER}};
    size_t left = code_left(code, address);
    if (rules->decode && left)
        rules->decode(code, address, &out);
    if (!out.size || out.size > left)
        out = (instruction){.flow = FLOW_INVALID, .size = 1, .move = {.to = NO_REGISTER}};
    if (!code->wide)
        out.target &= UINT32_MAX;
    return out;
}
