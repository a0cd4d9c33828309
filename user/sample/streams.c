// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "sample/streams.h"

#define OTHER		"[other]"
/* Code without symbols has a frame for each address, and a JIT compiler keeps making more. */
#define SPARE_FRAMES	(1 << 20)

struct sought {
	const struct profile *profile;
	u32 path;
	const char *process;
	struct stack stack;
};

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

static struct sought describe(const struct profile *profile, u32 number)
{
	const struct stream *stream = &profile->streams[number];

	return (struct sought){ profile, stream->path, intern_key(&profile->processes, stream->process),
				stacks_get(&profile->stacks, stream->stack) };
}

static int compare_to_stream(const void *key, const void *number)
{
	const struct sought *a = key;
	struct sought b = describe(a->profile, *(const u32 *)number);

	return COMPARE(a->path, b.path) ?: COMPARE(a->stack.depth, b.stack.depth) ?:
	       memcmp(a->stack.frames, b.stack.frames, b.stack.depth * sizeof(*b.stack.frames)) ?:
	       strcmp(a->process, b.process);
}

static int compare_streams(const void *left, const void *right, void *profile)
{
	struct sought a = describe(profile, *(const u32 *)left);

	return compare_to_stream(&a, right);
}

/* A look into the hash tables would add to them, so a full profile is searched by halves. */
static struct stream *find(struct stream_index *index, struct profile *profile,
			   const struct named_sample *sample)
{
	if (!index->sorted) {
		index->sorted = xcalloc(index->limit, sizeof(*index->sorted));
		for (u32 i = 0; i < index->limit; i++)
			index->sorted[i] = i;
		qsort_r(index->sorted, index->limit, sizeof(*index->sorted), compare_streams, profile);
	}

	char *process = text_safe(sample->process);
	struct sought sought = { profile, sample->path, process, sample->stack };
	const u32 *number = bsearch(&sought, index->sorted, index->limit, sizeof(*number),
				    compare_to_stream);

	free(process);
	return number ? &profile->streams[*number] : NULL;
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
	free(index->sorted);
	index->sorted = NULL;
}
