/* What the writer and the reader of saved profiles agree on; docs/saved-profile.cddl specifies it.
 */
#ifndef SCFW_PROFILE_SAVED_FORMAT_H
#define SCFW_PROFILE_SAVED_FORMAT_H

#define SAVED_FORMAT_NAME "scfw-profile"

enum { SAVED_FORMAT_VERSION = 1, SELF_DESCRIBED_CBOR = 55799 };

#endif
