#include "profile/recordings.h"

bool profile_add_recording(profile *model, uint64_t fingerprint, recording_count added) {
    recording_count *known = table_put(&model->recordings, &fingerprint, sizeof fingerprint);
    if (!known)
        return false;
    repeat_sums *sums = &model->repeats;
    if (!known->copies) {
        known->samples = added.samples;
        sums->distinct += (double)added.samples;
    }
    double samples = (double)known->samples;
    double old_copies = (double)known->copies;
    known->copies += added.copies;
    double copies = (double)known->copies;
    sums->all += samples * (copies - old_copies);
    sums->squares += samples * (copies * copies - old_copies * old_copies);
    return true;
}

uint64_t samples_in_common(const profile *model, const profile *other) {
    uint64_t samples = 0;
    for (id i = 0; i < table_count(&model->recordings); i++) {
        const uint64_t *fingerprint = table_key(&model->recordings, i);
        const recording_count *counted = table_value(&model->recordings, i);
        if (table_find(&other->recordings, fingerprint, sizeof *fingerprint) != NO_ID)
            samples += counted->samples;
    }
    return samples;
}
