#include "image/suffixes.h"

#include "base/vec.h"

typedef enum {
    SUFFIX_CLONE,
    SUFFIX_COLD,
    SUFFIX_PRIVATE, /* its number tells a static function from its namesakes */
} suffix_meaning;

typedef struct {
    const char *word;
    suffix_meaning meaning;
} suffix;

static const suffix known_suffixes[] = {
    /* GCC */
    {.word = "constprop", .meaning = SUFFIX_CLONE},
    {.word = "part", .meaning = SUFFIX_CLONE},
    {.word = "isra", .meaning = SUFFIX_CLONE},
    {.word = "clone", .meaning = SUFFIX_CLONE},
    {.word = "localalias", .meaning = SUFFIX_CLONE},
    {.word = "lto_priv", .meaning = SUFFIX_PRIVATE},
    /* both */
    {.word = "cold", .meaning = SUFFIX_COLD},
    /* LLVM */
    {.word = "specialized", .meaning = SUFFIX_CLONE},
    {.word = "argelim", .meaning = SUFFIX_CLONE},
    {.word = "argprom", .meaning = SUFFIX_CLONE},
    {.word = "cfi", .meaning = SUFFIX_CLONE},
    {.word = "__part", .meaning = SUFFIX_CLONE},
    {.word = "__uniq", .meaning = SUFFIX_CLONE},
    {.word = "llvm", .meaning = SUFFIX_PRIVATE},
};

/* GCC writes crc$part$0 for crc.part.0 where the assembler takes no dot in a name, as Xtensa's. */
static bool is_separator(char c) {
    return c == '.' || c == '$';
}

/* Takes ".WORD" or "$WORD" off the end, if a name remains. */
static bool take_last_word(span *name, const char *word) {
    size_t size = strlen(word) + 1;
    if (name->size <= size || !span_ends(*name, word))
        return false;
    span before = span_first(*name, name->size - size);
    /* Arm's linker puts two dollars before a whole name, as in the veneer $Ven$TT$L$$part1. */
    if (!is_separator(name->at[before.size]) || span_ends(before, "$"))
        return false;
    *name = before;
    return true;
}

/* A hash may have more digits than fit, and its last ones differ as well as all do. */
static uint64_t number_of(span digits) {
    enum { DIGITS_THAT_FIT = 19 };
    span last = span_from(digits, digits.size - MIN(digits.size, DIGITS_THAT_FIT));
    uint64_t number;
    return span_take_decimal(&last, &number) ? number : 0;
}

/* Takes off one suffix, with the number that may follow it, as in `.part.1`. */
static bool take_last_suffix(suffixed_name *name) {
    span rest = span_first(name->bare, name->bare.size - span_last_run(name->bare, is_digit));
    span digits = span_from(name->bare, rest.size);
    bool has_dotted_number = digits.size && span_ends(rest, ".");
    if (digits.size && span_last_run(rest, is_separator))
        rest.size--;
    for (size_t i = 0; i < COUNT_OF(known_suffixes); i++) {
        if (!take_last_word(&rest, known_suffixes[i].word))
            continue;
        if (known_suffixes[i].meaning == SUFFIX_PRIVATE)
            name->private_number = number_of(digits);
        if (known_suffixes[i].meaning == SUFFIX_COLD)
            name->is_cold = true;
        name->bare = rest;
        return true;
    }
    /* LLVM's link-time optimisation makes the second static `process` into `process.12`. */
    if (!has_dotted_number || !rest.size)
        return false;
    name->private_number = number_of(digits);
    name->bare = rest;
    return true;
}

suffixed_name split_suffixes(const char *symbol_name) {
    suffixed_name name = {.bare = span_of(symbol_name), .private_number = NOT_NUMBERED};
    bool may_have_more = strpbrk(symbol_name, ".$") != NULL;
    while (may_have_more)
        may_have_more = take_last_suffix(&name);
    return name;
}
