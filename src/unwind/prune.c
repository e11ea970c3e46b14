#include "unwind/prune.h"

#include "unwind/call_check.h"
#include "unwind/link_worth.h"

/* The score of a chain is the sum of these. They are judgements, which balance keeping a stale word
 * against losing a true caller. */
enum {
    /* A direct call that leads to the frame below is seldom chance, and pays for several doubtful
     * calls on the way to it. */
    SCORE_SURE_CALL = 8,
    /* A call through a pointer fits anything, so alone it is no reason to keep a word. */
    SCORE_INDIRECT_CALL = -1,
    /* A direct call to elsewhere fits only if its target jumps on through a pointer. */
    SCORE_CALL_ELSEWHERE = -2,
    /* The last candidate is likely the thread's root. That pays for one doubtful call of either
     * kind. */
    SCORE_LAST_CANDIDATE = 3,
};

/* A caller is sought among this many candidates. It balances frames that are full of stale words
 * against time that would grow with the square of the depth. */
enum { CALLER_DISTANCE_LIMIT = 48 };

/* The best chain from one candidate outwards. */
typedef struct {
    int score;
    size_t caller; /* its index; the number of candidates if the chain ends here */
} best_chain;

/* For a call that may lead to the frame below it. */
static bool score_call(const place *caller, reach answer, int *score) {
    if (answer == REACH_YES) {
        *score = SCORE_SURE_CALL;
        return true;
    }
    instruction call;
    if (!call_before(caller->program, caller->address, &call))
        return false;
    *score = call.flow == FLOW_CALL ? SCORE_CALL_ELSEWHERE : SCORE_INDIRECT_CALL;
    return true;
}

/* Fills best[callee] from the entries after it. */
static bool choose_caller(const chain *frames, size_t callee, best_chain *best) {
    bool is_last = callee + 1 == frames->count;
    best[callee] =
        (best_chain){.score = is_last ? SCORE_LAST_CANDIDATE : 0, .caller = frames->count};
    size_t end = MIN(frames->count, callee + 1 + CALLER_DISTANCE_LIMIT);
    for (size_t caller = callee + 1; caller < end; caller++) {
        const place *candidate = &frames->at[caller];
        if (!candidate->program)
            continue;
        reach answer;
        if (!caller_reach(candidate, &frames->at[callee], NO_MISSING_FRAMES, &answer))
            return false;
        if (answer == REACH_NO)
            continue;
        int score;
        if (!score_call(candidate, answer, &score))
            return false;
        score += best[caller].score;
        if (score > best[callee].score)
            best[callee] = (best_chain){.score = score, .caller = caller};
    }
    return true;
}

/* Drops a link register that the leaf has saved. Returns whether the first candidate is then known
 * to be the leaf's return address. */
static bool settle_link_register(chain *frames) {
    if (!(frames->flags & SAMPLE_LINKED) || !frames->at[0].symbol)
        return false;
    link_worth worth = link_worth_by_cfi(&frames->at[0]);
    if (worth != LINK_REDUNDANT || frames->count == 2)
        return worth == LINK_NEEDED;
    /* A saved word that the register still confirms is the caller, whatever lies above it. */
    bool is_confirmed = frames->at[1].raw == frames->at[2].raw;
    chain_remove(frames, 1);
    return is_confirmed;
}

/* `best` has room for each candidate. */
static bool keep_best_chain(chain *frames, best_chain *best) {
    bool knows_first_caller = settle_link_register(frames);
    for (size_t left = frames->count; left > 0; left--)
        if (!choose_caller(frames, left - 1, best))
            return false;
    if (knows_first_caller) {
        reach answer;
        if (!caller_reach(&frames->at[1], &frames->at[0], NO_MISSING_FRAMES, &answer))
            return false;
        if (answer != REACH_NO)
            best[0].caller = 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < frames->count; i = best[i].caller) {
        frames->at[kept] = frames->at[i];
        kept++;
    }
    frames->count = kept;
    return true;
}

bool prune_scan(chain *frames) {
    if (frames->count < 2)
        return true;
    best_chain *best = calloc(frames->count, sizeof *best);
    if (!best)
        return false;
    bool ok = keep_best_chain(frames, best);
    free(best);
    return ok;
}
