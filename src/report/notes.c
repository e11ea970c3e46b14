#include "report/notes.h"

#include "analysis/missing.h"
#include "image/debug_info.h"

#include <inttypes.h>

const char *note_heading(note_level level) {
    static const char *const headings[NOTE_LEVEL_COUNT] = {
        [NOTE_FILTER] = "Filter", [NOTE_WARNING] = "Warning", [NOTE_REMARK] = "Note"};
    return headings[level];
}

const char *note_class(note_level level) {
    static const char *const classes[NOTE_LEVEL_COUNT] = {
        [NOTE_FILTER] = "filter", [NOTE_WARNING] = "warning", [NOTE_REMARK] = "remark"};
    return classes[level];
}

static note_level level_of(const doubt *entry) {
    switch (entry->kind) {
    case DOUBT_CHOSEN_DUMP:
    case DOUBT_FILTER:
    case DOUBT_CUT_FRAMES:
    case DOUBT_TIME_SPAN:
        return NOTE_FILTER;
    default:
        break;
    }
    const doubt_kind_info *kind = doubt_kind_of(entry->kind);
    if (kind->effects & (EFFECT_DAMAGE | EFFECT_UNCOUNTED))
        return NOTE_WARNING;
    bool is_warned_of = kind->most_warnings > 0 && !entry->is_quiet;
    return is_warned_of ? NOTE_WARNING : NOTE_REMARK;
}

/* Takes over the note's text, also if it fails. */
static bool add_note(note_list *notes, note added) {
    if (!added.cause.failed && VEC_PUSH(notes, added))
        return true;
    free(added.cause.at);
    return false;
}

static bool add_doubt(note_list *notes, const doubt *entry, const char *prefix) {
    note added = {.level = level_of(entry), .remedy = doubt_remedy(entry)};
    text_put(&added.cause, prefix);
    if (entry->file && entry->line)
        text_format(&added.cause, "%s:%" PRIu64 ": ", entry->file, entry->line);
    else if (entry->file)
        text_format(&added.cause, "%s: ", entry->file);
    text_put(&added.cause, entry->cause);
    if (entry->occurrences > 1)
        text_format(&added.cause, " (%" PRIu64 " times)", entry->occurrences);
    return add_note(notes, added);
}

static bool add_doubts(note_list *notes, const doubt_list *doubts, note_level level,
                       const char *prefix) {
    for (size_t i = 0; i < doubts->entries.count; i++) {
        const doubt *entry = &doubts->entries.at[i];
        if (level_of(entry) == level && !add_doubt(notes, entry, prefix))
            return false;
    }
    return true;
}

/* This is no doubt of the profile, but the graph then lacks frames that the user asked for. */
static bool add_missing_debug_info(note_list *notes, const report *job) {
    const view_options *options = job->shown->options;
    if (!options->inlines && !options->lines)
        return true;
    for (size_t i = 0; i < job->images->count; i++) {
        debug_gap gap = image_debug_gap(job->images->at[i]);
        if (gap == DEBUG_INFO_WHOLE)
            continue;
        debug_gap_words words = words_for_debug_gap(gap);
        note added = {.level = NOTE_REMARK, .remedy = words.remedy};
        text_format(&added.cause, "%s %s, so inlined calls or lines may be missing",
                    base_name(job->images->at[i]->path), words.cause);
        if (!add_note(notes, added))
            return false;
    }
    return true;
}

bool collect_notes(const report *job, note_list *notes) {
    for (note_level level = NOTE_FILTER; level < NOTE_LEVEL_COUNT; level++) {
        if (job->baseline && !add_doubts(notes, job->baseline_doubts, level, "before: "))
            return false;
        if (!add_doubts(notes, job->doubts, level, job->baseline ? "after: " : ""))
            return false;
    }
    return add_missing_debug_info(notes, job);
}

void free_notes(note_list *notes) {
    for (size_t i = 0; i < notes->count; i++)
        free(notes->at[i].cause.at);
    free(notes->at);
}

sample_loss loss_of(const view *shown) {
    const doubt_list *doubts = &shown->model->doubts;
    const bool accepts_forced_elf = true; /* it has no bearing on a loss */
    uint64_t missed = doubts_samples(doubts, DOUBT_OVERFLOW);
    /* A printbuf does not count what came after it was full. */
    bool has_uncounted_overflow = doubts_occurrences(doubts, DOUBT_OVERFLOW) && !missed;
    bool is_unbounded = missing_from(shown, accepts_forced_elf).unbounded != NULL;
    uint64_t counted = doubts_lost_samples(doubts) + missed;
    /* A gap is usually the place of a loss that another doubt counts. */
    if (!counted)
        counted = doubts_samples(doubts, DOUBT_GAP);
    return (sample_loss){.counted = counted,
                         .has_uncounted = is_unbounded || has_uncounted_overflow};
}
