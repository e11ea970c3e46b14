/* The thresholds were measured as a set, and not one by one: they refuse nearly all harmful wrong
 * ELFs, and no right one. docs/measurements.md has the table.
 * After a change here, run tests/measure_mismatch.py again. */
#include "match/thresholds.h"

/* Both have to be reached. The count keeps a damaged word from deciding a short dump, and the share
 * keeps rare oddities from adding up in a long one. */
typedef struct {
    uint64_t failures;
    uint64_t percent; /* of the distinct addresses that were tested */
} threshold;

/* In the right code only damage puts a PC inside an instruction, so a small share is enough. One
 * failure is silent, two warn and three refuse. */
static const threshold DOUBTFUL_PCS = {.failures = 2, .percent = 1};
static const threshold WRONG_PCS = {.failures = 3, .percent = 1};

/* The right code also has words that only look like return addresses, such as function pointers in
 * a scan, so these need a larger share. */
static const threshold DOUBTFUL_RETURN_ADDRESSES = {.failures = 2, .percent = 4};
static const threshold WRONG_RETURN_ADDRESSES = {.failures = 3, .percent = 8};

/* A stale link register or a skipped frame can fail this test in the right code, so it needs one
 * failure more than the others. */
static const threshold DOUBTFUL_LEAF_CALLS = {.failures = 3, .percent = 2};
static const threshold WRONG_LEAF_CALLS = {.failures = 4, .percent = 4};

/* A return address that has moved fails twice: no call precedes it, and none leads to it. So fewer
 * of them refuse an ELF if all tests together have two misses for each. */
static const threshold MOVED_RETURN_ADDRESSES = {.failures = 2, .percent = 3};
enum { MOVED_CODE_MISSES = 4 };

/* In the wrong code every PC may seem to lie in a prologue. The right code leaves a few stray words
 * there, so this is a share of all return addresses, and a large one. */
static const threshold WRONG_AFTER_SLIP = {.failures = 3, .percent = 25};

/* An edit late in the code moves few addresses, but those then fail in many samples. One such
 * address may be an oddity of the right code, unless it stands where a call belongs. Stale return
 * addresses fail only as calls, so those alone decide nothing here. */
enum { FREQUENT_MISSES_OF_MOVED_CODE = 2 };

/* A scan that is not marked as one keeps stale return addresses. Many calls then lead elsewhere,
 * while the addresses do follow calls; in the wrong code both tests fail. */
static const threshold MANY_STRAY_CALLS = {.failures = 2, .percent = 10};
static const threshold TOO_MANY_MISFITS_FOR_SCAN = {.failures = 2, .percent = 5};

/* Much of a profile may lie in ROM or in an image that was not given. Nearly all of it does not,
 * though a few addresses can fall inside any ELF by chance. */
static const threshold NEARLY_ALL_OUTSIDE = {.failures = 3, .percent = 90};

/* Line noise may have hit a few samples of any dump, and a small share of a long one. Where it
 * would have to hit a large share, as in a dump of a handful of samples, it explains nothing. */
enum { FEW_NOISY_SAMPLES = 8, NOISY_PERCENT = 5, MOST_NOISY_PERCENT = 20 };

static test_count less_noise(test_count count, uint64_t noisy_samples) {
    count.failed -= MIN(count.rare, noisy_samples);
    return count;
}

/* Only the counts of the result may be used. */
static evidence without_noise(const evidence *totals) {
    uint64_t noisy_samples = MIN(FEW_NOISY_SAMPLES + totals->samples * NOISY_PERCENT / 100,
                                 totals->samples * MOST_NOISY_PERCENT / 100);
    /* Beside a return address that keeps failing, PCs that fail once each are no coincidence. */
    uint64_t noisy_pcs = totals->return_addresses.frequent ? 0 : noisy_samples;
    return (evidence){.return_addresses = less_noise(totals->return_addresses, noisy_samples),
                      .pcs = less_noise(totals->pcs, noisy_pcs),
                      .leaf_calls = less_noise(totals->leaf_calls, noisy_samples),
                      .after_slip = less_noise(totals->after_slip, noisy_samples),
                      .outer_calls = less_noise(totals->outer_calls, noisy_samples)};
}

static bool reaches(test_count count, threshold limit) {
    return count.failed >= limit.failures && count.failed * 100 >= count.tested * limit.percent;
}

/* Then where the calls lead says nothing about the ELF. */
static bool looks_scanned(const evidence *totals) {
    return reaches(totals->outer_calls, MANY_STRAY_CALLS) &&
           !reaches(totals->return_addresses, TOO_MANY_MISFITS_FOR_SCAN);
}

uint64_t evidence_misses(const evidence *totals) {
    uint64_t misses = totals->return_addresses.failed + totals->pcs.failed;
    if (!looks_scanned(totals))
        misses += totals->leaf_calls.failed + totals->outer_calls.failed;
    return misses;
}

static bool has_frequent_misses(const evidence *totals) {
    if (totals->return_addresses.displaced)
        return true;
    uint64_t addresses = totals->return_addresses.frequent + totals->pcs.frequent;
    uint64_t calls = totals->leaf_calls.frequent + totals->outer_calls.frequent;
    if (looks_scanned(totals))
        calls = 0;
    return addresses > 0 && addresses + calls >= FREQUENT_MISSES_OF_MOVED_CODE;
}

static bool has_moved_code(const evidence *totals) {
    test_count after_slip = totals->after_slip;
    after_slip.tested += totals->return_addresses.tested;
    if (has_frequent_misses(totals) || reaches(after_slip, WRONG_AFTER_SLIP))
        return true;
    return reaches(totals->return_addresses, MOVED_RETURN_ADDRESSES) &&
           evidence_misses(totals) >= MOVED_CODE_MISSES;
}

static match match_by(test_count count, threshold doubtful, threshold wrong) {
    if (reaches(count, wrong))
        return MATCH_WRONG;
    return reaches(count, doubtful) ? MATCH_DOUBTFUL : MATCH_GOOD;
}

static match match_by_counts(const evidence *totals) {
    if (has_moved_code(totals))
        return MATCH_WRONG;
    match by_pcs = match_by(totals->pcs, DOUBTFUL_PCS, WRONG_PCS);
    match by_return_addresses =
        match_by(totals->return_addresses, DOUBTFUL_RETURN_ADDRESSES, WRONG_RETURN_ADDRESSES);
    match worst = MAX(by_pcs, by_return_addresses);
    if (looks_scanned(totals))
        return worst;
    match by_leaf_calls = match_by(totals->leaf_calls, DOUBTFUL_LEAF_CALLS, WRONG_LEAF_CALLS);
    return MAX(worst, by_leaf_calls);
}

match match_by_code(const evidence *totals) {
    evidence counts = without_noise(totals);
    return match_by_counts(&counts);
}

bool holds_almost_nothing(const evidence *totals) {
    return reaches(totals->inside, NEARLY_ALL_OUTSIDE);
}
