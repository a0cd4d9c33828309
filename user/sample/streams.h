/* SPDX-License-Identifier: GPL-2.0 */
/* Adds samples to a profile's streams, and keeps the number of streams under a limit. */
#ifndef CGPERF_SAMPLE_STREAMS_H
#define CGPERF_SAMPLE_STREAMS_H

#include "profile/profile.h"

/* An index starts zeroed, except for @limit. */
struct stream_index {
	u64 limit;
	struct intern keys;	/* path, process and stack; numbered as in profile.streams */
};

struct named_sample {
	u32 path;
	const char *process;	/* its name, as any bytes */
	struct stack stack;	/* may be empty if there is no room for frames */
	u64 hits;
	u64 cycles;
};

/* Whether the profile has room for more frames. If not, there is no use in finding them. */
bool streams_have_room(const struct stream_index *index, const struct profile *profile);
/* Past the limit, a sample of a new stream goes to its cgroup's stream "[other]". */
void streams_add(struct stream_index *index, struct profile *profile, const struct named_sample *sample);
/* Leaves the index ready for another profile. */
void streams_free(struct stream_index *index);

#endif
