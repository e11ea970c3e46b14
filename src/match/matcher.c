#include "match/matcher.h"

#include "match/selection.h"

bool matcher_list_firmware(matcher *matching, const image_list *images, const char *checksum) {
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        if (!profile_add_firmware(matching->model, image_label(program), program->build_id,
                                  i == 0 ? checksum : NULL))
            return false;
    }
    return true;
}

bool matcher_init(matcher *matching, catalog *symbols, profile *model, match_options options) {
    *matching = (matcher){.symbols = symbols, .model = model, .options = options};
    if (!chain_init(&matching->scratch) || !select_given(symbols, &matching->given))
        return false;
    if (selection_needs_evidence(symbols))
        return true;
    /* An ELF that comes with folded text or perf text is its firmware too. */
    return matcher_list_firmware(matching, &matching->given, NULL);
}

static void free_dump(open_dump *current) {
    dump_fit_free(&current->fit);
    free(current);
}

void matcher_free(matcher *matching) {
    for (size_t i = 0; i < matching->dumps.count; i++)
        free_dump(matching->dumps.at[i]);
    free(matching->dumps.at);
    free(matching->given.at);
    free(matching->last_choice.at);
    refusal_clear(&matching->file_refusal);
    chain_free(&matching->scratch);
}

static size_t index_of(const matcher *matching, const dump_info *dump) {
    size_t index = matching->dumps.count - 1;
    while (matching->dumps.at[index]->fit.dump != dump)
        index--;
    return index;
}

open_dump *matcher_find_dump(const matcher *matching, const dump_info *dump) {
    return matching->dumps.at[index_of(matching, dump)];
}

void matcher_close_dump(matcher *matching, const dump_info *dump) {
    size_t index = index_of(matching, dump);
    free_dump(matching->dumps.at[index]);
    matching->dumps.count--;
    matching->dumps.at[index] = matching->dumps.at[matching->dumps.count];
}

bool matcher_has_refused(const matcher *matching) {
    return matching->file_refusal.refused_count > 0;
}

bool matcher_end_file(matcher *matching, const char *file) {
    if (matcher_has_refused(matching))
        return refuse_file(&matching->file_refusal, file, matching->symbols->log);
    refusal_clear(&matching->file_refusal);
    return true;
}
