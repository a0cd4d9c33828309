// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "sample/streams.h"

#define OTHER		"[other]"
/* Code without symbols has a frame for each address, and a JIT compiler keeps making more. */
#define SPARE_FRAMES	(1 << 20)

bool streams_have_room(const struct stream_index *index, const struct profile *profile)
{
	return profile->stacks.frames.count < index->limit + SPARE_FRAMES;
}

static struct stream *find_or_add(struct stream_index *index, struct profile *profile, u32 path,
				  const char *process, struct stack stack)
{
	u32 key[] = { path, profile_process(profile, process), stacks_add(&profile->stacks, stack) };
	u32 number = intern_add(&index->keys, key, sizeof(key));

	if (number == profile->stream_count)
		*APPEND(profile->streams, profile->stream_count) =
			(struct stream){ .path = key[0], .process = key[1], .stack = key[2] };
	return &profile->streams[number];
}

/* Adds nothing to the profile's tables. No stream's key has INTERN_NONE in it. */
static struct stream *find(struct stream_index *index, struct profile *profile,
			   const struct named_sample *sample)
{
	char *process = text_safe(sample->process);
	u32 key[] = {
		sample->path,
		intern_find(&profile->processes, process, strlen(process) + 1),
		stacks_find(&profile->stacks, sample->stack),
	};
	u32 number = intern_find(&index->keys, key, sizeof(key));

	free(process);
	return number == INTERN_NONE ? NULL : &profile->streams[number];
}

static struct stream *other_stream(struct stream_index *index, struct profile *profile, u32 path)
{
	u32 frame = stacks_add_placeholder(&profile->stacks, OTHER);
	u32 frames[] = { frame, frame };

	profile->merged++;
	return find_or_add(index, profile, path, OTHER,
			   (struct stack){ frames, profile->branches ? 2 : 1 });
}

void streams_add(struct stream_index *index, struct profile *profile, const struct named_sample *sample)
{
	struct stream *stream = NULL;

	if (sample->stack.depth && profile->stream_count < index->limit)
		stream = find_or_add(index, profile, sample->path, sample->process, sample->stack);
	else if (sample->stack.depth)
		stream = find(index, profile, sample);
	if (stream) {
		stream->timed += !!sample->cycles;
		stream->cycles += sample->cycles;
	} else {
		stream = other_stream(index, profile, sample->path);
	}
	stream->samples++;
	stream->hits += sample->hits;
	profile->samples++;
}

void streams_free(struct stream_index *index)
{
	intern_free(&index->keys);
}
