#include "profile/history.h"

#include "profile/profile.h"

/* No stack's id has this bit. */
enum { HAS_OWN_AMOUNT = DISTINCT_STACK_LIMIT };

static bool take_batch(void *self, sample_batch batch) {
    history *past = self;
    for (size_t i = 0; i < batch.count; i++) {
        const sample *named = &batch.samples[i];
        id entry = named->stack;
        if (named->amount.count != 1 || named->amount.weight != 1) {
            entry |= HAS_OWN_AMOUNT;
            if (!VEC_PUSH(&past->amounts, named->amount))
                return false;
        }
        if (!VEC_PUSH(&past->stacks, entry))
            return false;
    }
    return true;
}

sample_sink history_sink(history *past) {
    return (sample_sink){.self = past, .take = take_batch};
}

bool history_replay(const history *past, const sample_sink *sink) {
    size_t amounts_used = 0;
    for (size_t i = 0; i < past->stacks.count; i++) {
        sample named = blank_sample();
        named.stack = past->stacks.at[i] & ~(id)HAS_OWN_AMOUNT;
        if (past->stacks.at[i] & HAS_OWN_AMOUNT) {
            named.amount = past->amounts.at[amounts_used];
            amounts_used++;
        }
        if (!sink_take_one(sink, named))
            return false;
    }
    return true;
}

void history_free(history *past) {
    free(past->stacks.at);
    free(past->amounts.at);
}
