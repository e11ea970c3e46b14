#include "profile/stack_doubts.h"

#include "stream/sample.h"

#include <inttypes.h>

/* A judgement: a healthy profile loses a stack in a thread switch now and then, but from this share
 * on, the totals of the outer functions are visibly too low. In a short recording, a few
 * such stacks reach that share by chance. */
enum { MANY_TRUNCATED_PERCENT = 5, MANY_TRUNCATED_SAMPLES = 10 };

_Static_assert(DEPTH_LIMIT == 4096, "a message below names the limit");

#define RAISE_SCAN_WORDS                                                                           \
    "raise scan_words in scfw_config (on Zephyr, CONFIG_SCFW_SCAN_WORDS) to the size of the "      \
    "largest stack in words"

typedef struct {
    const char *cause; /* continues "... cut off before the root" */
    const char *remedy;
    bool is_quiet; /* however common it is */
} truncation_words;

static const truncation_words words_by_cause[TRUNCATION_COUNT] = {
    [TRUNCATED_FOR_UNKNOWN_CAUSE] = {.cause = "", .is_quiet = true},
    [TRUNCATED_BY_SCAN_LIMIT] = {.cause = ", where the sampler stopped reading the stack",
                                 .remedy = RAISE_SCAN_WORDS ", and see that the sampler knows the "
                                                            "bounds of every stack"},
    [TRUNCATED_WITHOUT_RULE] = {.cause = ", in a function that has no call frame information",
                                .remedy = "compile the function under [truncated] with -g, or give "
                                          "its assembly .cfi directives"},
    [TRUNCATED_OUTSIDE_CODE] =
        {.cause = ", at a return address that lies outside the known code, or was overwritten",
         .remedy = "list all code, also that in RAM or ROM, in "
                   "scfw_config.code (on Zephyr, set "
                   "CONFIG_SCFW_RELOCATED_CODE=y), and give its ELF"},
    [TRUNCATED_BY_LOST_ADDRESS] = {.cause = ", in a function that has moved or overwritten its "
                                            "return address",
                                   .remedy = "longjmp, a throw and a thread switch have to; for "
                                             "outlined code, compile with -mno-outline"},
    [TRUNCATED_BY_DEPTH] = {.cause = ", at the limit of 4096 frames",
                            .remedy = "no setting raises that; look for runaway recursion"},
    [TRUNCATED_IN_SCAN] = {.cause = ", where the target's scan met scan_words or its depth limit",
                           .remedy = RAISE_SCAN_WORDS ", and record sparse stacks, which have no "
                                                      "depth limit, from a build with -g"},
    /* Most walks pass through a prebuilt library, so a warning would teach users to ignore them. */
    [TRUNCATED_IN_WALK] = {.cause = ", where the target's walk met code without frame pointers or "
                                    "unwind tables, such as a library, or its depth limit",
                           .remedy = "compile that code with -fno-omit-frame-pointer (for Zephyr's "
                                     "perf on Cortex-M, -funwind-tables), raise the limit (there, "
                                     "CONFIG_ARCH_STACKWALK_MAX_FRAMES), or record sparse stacks",
                           .is_quiet = true},
};

static bool add_doubt(doubt_list *doubts, doubt found, const char *fault, const char *cause) {
    uint64_t samples = found.samples;
    if (!samples)
        return true;
    return doubts_add(doubts, found, "the stack%s of %" PRIu64 " sample%s %s %s%s", plural(samples),
                      samples, plural(samples), samples == 1 ? "is" : "are", fault, cause);
}

bool doubt_truncated_stacks(doubt_list *doubts, const stack_quality *quality,
                            uint64_t all_samples) {
    for (truncation cause = 0; cause < TRUNCATION_COUNT; cause++) {
        uint64_t samples = quality->truncated_by[cause];
        bool is_common = samples >= MANY_TRUNCATED_SAMPLES &&
                         100 * samples >= MANY_TRUNCATED_PERCENT * all_samples;
        doubt found = {.kind = DOUBT_TRUNCATED_STACKS,
                       .samples = samples,
                       .remedy = words_by_cause[cause].remedy,
                       .is_quiet = !is_common || words_by_cause[cause].is_quiet};
        if (!add_doubt(doubts, found, "cut off before the root", words_by_cause[cause].cause))
            return false;
    }
    return true;
}

bool doubt_approximate_stacks(doubt_list *doubts, const stack_quality *quality) {
    doubt found = {.kind = DOUBT_APPROXIMATE_STACKS, .samples = quality->approximate};
    return add_doubt(doubts, found, "approximate", ", from a scan or a guess");
}
