/* What the writer and the reader of saved profiles share; see docs/saved-profile.cddl. */
#ifndef SCFW_PROFILE_SAVED_FORMAT_H
#define SCFW_PROFILE_SAVED_FORMAT_H

#define SAVED_FORMAT_NAME "scfw-profile"

enum { SAVED_FORMAT_VERSION = 1 };

enum { SAVED_TRACK_ESTIMATED = 1, SAVED_TRACK_THINNED = 2, SAVED_TRACK_LACKS_EVENTS = 4 };

/* The tag 55799, by which RFC 8949 marks a file as CBOR. */
#define SELF_DESCRIBED_CBOR_BYTES "\xd9\xd9\xf7"

#endif
