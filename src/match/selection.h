/* Chooses the images that a dump's addresses are looked up in. */
#ifndef SCFW_MATCH_SELECTION_H
#define SCFW_MATCH_SELECTION_H

#include "image/catalog.h"
#include "stream/sink.h"
#include "unwind/chain.h"

/* Whether the choice depends on the dump: images overlap, or there are folders to search. */
bool selection_needs_evidence(const catalog *symbols);
/* The images that the user named, ELF files before symbol lists. */
bool select_given(catalog *symbols, image_list *chosen);
/* Those, or the ones among them and in the folders that fit the batch best. */
bool select_by_evidence(catalog *symbols, sample_batch batch, chain *scratch, image_list *chosen);

#endif
