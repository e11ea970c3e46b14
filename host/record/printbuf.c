#include "record/printbuf.h"

#include "os/program/signals.h"

enum {
    /* Words follow each other closely, so after this pause the rest is probably lost. A wrong
     * guess costs only one question to the shell. */
    NEXT_WORD_WAIT_MS = 1000,
    /* The same once the count is reached. Every whole dump waits this out, so it is short. */
    EXTRA_WORD_WAIT_MS = 100,
    /* Beyond this many times the announced words, it is the application that prints them. */
    MOST_WORDS_FACTOR = 2,
};

typedef struct {
    uint64_t length; /* the words that were announced */
    uint64_t words;
    uint64_t samples;
    uint64_t frames_to_come; /* in the current sample */
    bool has_asked_shell;
    bool has_rebooted;
} dump_progress;

/* A sample is its number of frames, and then the frames. */
static void count_word(dump_progress *dump, uint64_t word) {
    dump->words++;
    if (dump->frames_to_come > 0) {
        dump->frames_to_come--;
        return;
    }
    dump->samples++;
    dump->frames_to_come = word;
}

static reply await_word(board *target, const dump_progress *dump) {
    unsigned wanted = REPLY_WORD | REPLY_BOOT;
    if (dump->has_asked_shell)
        return board_await_answer(target, wanted | REPLY_PERF_INFO | REPLY_PERF_HELP);
    if (dump->words >= dump->length)
        return board_await(target, wanted, EXTRA_WORD_WAIT_MS);
    if (target->plan->only_listens)
        return board_await_answer(target, wanted);
    return board_await(target, wanted, NEXT_WORD_WAIT_MS);
}

/* False at the end of the dump. Foreign lines may look like words, and words may be lost, so the
 * count alone cannot tell. */
static bool read_next(board *target, dump_progress *dump) {
    int earlier_interrupts = os_interrupt_count();
    reply line = await_word(target, dump);
    if (reply_is(line, REPLY_WORD)) {
        count_word(dump, line.number);
        return true;
    }
    dump->has_rebooted = reply_is(line, REPLY_BOOT);
    if (line.kind != REPLY_NONE || dump->has_asked_shell || target->plan->only_listens)
        return false;
    /* A wait that Ctrl-C cut short says nothing about the dump. */
    if (os_interrupt_count() != earlier_interrupts)
        return true;
    if (dump->words >= dump->length)
        return false;
    /* The shell answers only once it has finished printing. */
    board_send(target, "perf info");
    dump->has_asked_shell = true;
    return true;
}

printbuf_result read_printbuf_words(board *target, uint64_t length) {
    dump_progress dump = {.length = length};
    target->activity = "reading the dump";
    while (dump.words / MOST_WORDS_FACTOR <= length && !board_is_unusable(target))
        if (!read_next(target, &dump))
            break;
    bool is_whole = dump.words == length && dump.frames_to_come == 0;
    return (printbuf_result){.has_every_word = dump.words >= length,
                             .has_rebooted = dump.has_rebooted,
                             .samples = is_whole ? dump.samples : 0};
}
