/* How the sampler slows down, against a model of its ring and its link. */
#include "unit.h"

#include "../../target/src/scale.h"
#include "../../target/src/timed_weight.h"

enum { ROOM = 2000, RING = 2400, SAMPLE_BYTES = 15, GROUP_BYTES = 480 };

typedef struct {
    scfw_weigher weigher;
    scfw_traffic traffic;
    uint32_t duration; /* in periods, or SCFW_OPEN_ENDED */
    uint32_t waited;
    uint32_t lost;
    uint64_t squared_weights;
} model;

static model new_model(uint32_t duration) {
    return (model){.weigher = {.weight = 1, .room = ROOM, .streams = true}, .duration = duration};
}

static void take_sample(model *sampler) {
    scfw_traffic *traffic = &sampler->traffic;
    if (traffic->stored_bytes + SAMPLE_BYTES - traffic->printed_bytes > RING) {
        sampler->lost++;
    } else {
        traffic->stored_bytes += SAMPLE_BYTES;
        traffic->samples++;
        sampler->squared_weights += (uint64_t)sampler->weigher.weight * sampler->weigher.weight;
    }
    uint32_t left = sampler->duration;
    if (left != SCFW_OPEN_ENDED)
        left -= traffic->periods;
    if (scfw_review_is_due(&sampler->weigher, traffic))
        scfw_review_weight(&sampler->weigher, traffic, left);
}

/* The link prints so many bytes a period, of whole groups only. */
static void run(model *sampler, uint32_t periods, uint32_t link_bytes) {
    scfw_traffic *traffic = &sampler->traffic;
    for (uint32_t period = 0; period < periods; period++) {
        uint32_t printable = traffic->stored_bytes / GROUP_BYTES * GROUP_BYTES;
        if (link_bytes > 0 && traffic->printed_bytes == printable)
            traffic->catch_ups++;
        traffic->printed_bytes = scfw_at_most(traffic->printed_bytes + link_bytes, printable);
        traffic->periods++;
        sampler->waited++;
        if (sampler->waited >= sampler->weigher.weight) {
            sampler->waited = 0;
            take_sample(sampler);
        }
    }
}

/* How many samples of equal weight would give the same margins (Kish's formula). */
static uint64_t effective_samples(const model *sampler) {
    uint64_t periods = sampler->traffic.periods;
    return periods * periods / sampler->squared_weights;
}

TEST(a_link_that_keeps_up_gets_every_sample) {
    model sampler = new_model(SCFW_OPEN_ENDED);
    run(&sampler, 100000, 2 * SAMPLE_BYTES);
    assert_int_equal(sampler.traffic.samples, 100000);
}

TEST(a_slow_link_is_used_well_and_nothing_is_lost) {
    enum { PERIODS = 200000 };
    for (uint32_t link_bytes = 1; link_bytes < SAMPLE_BYTES; link_bytes++) {
        model sampler = new_model(SCFW_OPEN_ENDED);
        run(&sampler, PERIODS, link_bytes);
        uint32_t most = PERIODS * link_bytes / SAMPLE_BYTES;
        assert_int_equal(sampler.lost, 0);
        assert_in_range(effective_samples(&sampler), most / 2, most + RING / SAMPLE_BYTES);
    }
}

TEST(a_known_duration_is_spread_evenly_over_the_buffer) {
    for (uint32_t duration = 1000; duration <= 1000000; duration *= 10) {
        model sampler = new_model(duration);
        sampler.weigher.streams = false;
        run(&sampler, duration, 0);
        assert_int_equal(sampler.lost, 0);
        assert_in_range(effective_samples(&sampler), ROOM / SAMPLE_BYTES * 3 / 4,
                        RING / SAMPLE_BYTES);
    }
}

TEST(a_recording_that_fits_the_buffer_keeps_its_rate) {
    enum { PERIODS = ROOM / SAMPLE_BYTES * 3 / 4 };
    model sampler = new_model(PERIODS);
    sampler.weigher.streams = false;
    run(&sampler, PERIODS, 0);
    assert_int_equal(sampler.traffic.samples, PERIODS);
}

TEST(the_rate_comes_back_after_the_link_stood_still) {
    model sampler = new_model(SCFW_OPEN_ENDED);
    run(&sampler, 1000, 2 * SAMPLE_BYTES);
    run(&sampler, 3000, 0);
    assert_true(sampler.weigher.weight > 10);
    run(&sampler, 3000, 2 * SAMPLE_BYTES);
    assert_int_equal(sampler.weigher.weight, 1);
    assert_int_equal(sampler.lost, 0);
}

static uint32_t random_of_any_size(uint64_t *random) {
    uint32_t bits = next_random(random) * 2 + 1;
    return bits >> (next_random(random) % 32);
}

TEST(scaling_agrees_with_division) {
    uint64_t random = 1;
    for (int i = 0; i < 100000; i++) {
        uint32_t value = random_of_any_size(&random);
        uint32_t multiplier = random_of_any_size(&random);
        uint32_t divisor = scfw_at_least(random_of_any_size(&random), 1);
        assert_int_equal(scfw_scale(value, multiplier, divisor),
                         (uint64_t)value * multiplier / divisor);
    }
}

RUN_TESTS(cmocka_unit_test(a_link_that_keeps_up_gets_every_sample),
          cmocka_unit_test(a_slow_link_is_used_well_and_nothing_is_lost),
          cmocka_unit_test(a_known_duration_is_spread_evenly_over_the_buffer),
          cmocka_unit_test(a_recording_that_fits_the_buffer_keeps_its_rate),
          cmocka_unit_test(the_rate_comes_back_after_the_link_stood_still),
          cmocka_unit_test(scaling_agrees_with_division))
