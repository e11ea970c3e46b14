#include "capture/dump_doubts.h"

#include <inttypes.h>

bool doubt_overflow(doubt_list *doubts, const dump_info *dump, uint64_t without_room,
                    const char *remedy) {
    doubt found = {
        .kind = DOUBT_OVERFLOW, .samples = without_room, .file = dump->file, .remedy = remedy};
    if (without_room)
        return doubts_add(doubts, found,
                          "the target's buffer overflowed, so dump %" PRIu64
                          " covers only part of the recording and misses %" PRIu64 " sample%s",
                          dump->number, without_room, plural(without_room));
    return doubts_add(doubts, found,
                      "the target's buffer overflowed, so dump %" PRIu64
                      " covers only part of the recording",
                      dump->number);
}

bool doubt_emptiness(doubt_list *doubts, const dump_info *dump, const char *remedy) {
    doubt found = {.kind = DOUBT_EMPTY_DUMP, .file = dump->file, .remedy = remedy};
    return doubts_add(doubts, found, "dump %" PRIu64 " is empty", dump->number);
}
