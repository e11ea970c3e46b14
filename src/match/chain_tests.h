/* Tests one chain's addresses against the images' code. */
#ifndef SCFW_MATCH_CHAIN_TESTS_H
#define SCFW_MATCH_CHAIN_TESTS_H

#include "unwind/call_check.h"

/* `evidence` has a count for each, and says when it fails. */
typedef enum {
    TEST_INSIDE,
    TEST_RETURN_ADDRESS,
    TEST_PC,
    TEST_LEAF_CALL,
    TEST_OUTER_CALL,
    TEST_AFTER_SLIP,
    TEST_KIND_COUNT
} test_kind;

typedef struct {
    test_kind kind;
    uint64_t address; /* for a call, its return address */
    uint64_t callee;  /* for a call, where the function below it starts */
    bool failed;
    bool is_about_root; /* where walks run into stray words, and kernels put words of their own */
    bool is_displaced;  /* the frames on both sides need a call here, so that call has moved */
} test_result;

typedef struct {
    void *self;
    bool (*take)(void *self, test_result result);
} result_sink;

/* Hands each result to `results`, which may be NULL, and says whether any test failed. */
bool test_chain(const image_list *images, const chain *frames, const result_sink *results,
                bool *is_flawed);

#endif
