// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "profile/pprof.h"
#include "util/output.h"

/* These are the numbers of the fields in pprof's profile.proto. */
enum {
	SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, TIME = 9, DURATION,
	COMMENT = 13, DEFAULT_TYPE,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

/* A message's length comes before it, so each level is gathered in a buffer of its own. */
struct pprof {
	const struct profile_view *view;
	struct intern strings;
	bool *used;		/* by frame */
	struct output profile;
	struct output outer;
	struct output inner;
};

static void put_varint(struct output *out, u64 value)
{
	do {
		char byte = (value & 0x7f) | (value > 0x7f) << 7;

		output_bytes(out, &byte, 1);
		value >>= 7;
	} while (value);
}

static void put_number(struct output *out, int field, u64 value)
{
	put_varint(out, field << 3 | WIRE_NUMBER);
	put_varint(out, value);
}

static void put_bytes(struct output *out, int field, const char *bytes, size_t size)
{
	put_varint(out, field << 3 | WIRE_BYTES);
	put_varint(out, size);
	output_bytes(out, bytes, size);
}

/* Leaves @message empty. */
static void put_message(struct output *out, int field, struct output *message)
{
	put_bytes(out, field, message->buffer, message->used);
	message->used = 0;
}

static void put_text(struct pprof *pprof, struct output *out, int field, const char *text)
{
	put_number(out, field, intern_add_text(&pprof->strings, text));
}

static void put_type(struct pprof *pprof, const char *name, const char *unit)
{
	put_text(pprof, &pprof->outer, TYPE_NAME, name);
	put_text(pprof, &pprof->outer, TYPE_UNIT, unit);
	put_message(&pprof->profile, SAMPLE_TYPE, &pprof->outer);
}

static void put_heading(struct pprof *pprof)
{
	const struct profile *profile = &pprof->view->profile;
	char *summary = profile_summary(profile);

	/* The first string must be the empty one. */
	intern_add_text(&pprof->strings, "");
	put_type(pprof, "samples", "count");
	put_type(pprof, "hits", "count");
	if (profile->hit_time)
		put_type(pprof, "cpu", "nanoseconds");
	put_text(pprof, &pprof->profile, DEFAULT_TYPE, "hits");
	put_text(pprof, &pprof->profile, COMMENT, summary);
	put_number(&pprof->profile, TIME, profile->start);
	put_number(&pprof->profile, DURATION, profile->duration);
	free(summary);
}

static void put_label(struct pprof *pprof, const char *key, const char *text)
{
	if (!text)
		return;
	put_text(pprof, &pprof->inner, LABEL_KEY, key);
	put_text(pprof, &pprof->inner, LABEL_TEXT, text);
	put_message(&pprof->outer, SAMPLE_LABEL, &pprof->inner);
}

/* Ids start at 1, and the innermost frame comes first. */
static void put_sample(struct pprof *pprof, const struct view_cgroup *cgroup,
		       const struct stream *stream)
{
	const struct profile *profile = &pprof->view->profile;
	struct stack stack = stacks_get(&profile->stacks, stream->stack);

	for (size_t level = stack.depth; level--;) {
		put_varint(&pprof->inner, stack.frames[level] + 1ULL);
		pprof->used[stack.frames[level]] = true;
	}
	put_message(&pprof->outer, SAMPLE_LOCATION, &pprof->inner);
	put_number(&pprof->outer, SAMPLE_VALUE, stream->samples);
	put_number(&pprof->outer, SAMPLE_VALUE, stream->hits);
	if (profile->hit_time)
		put_number(&pprof->outer, SAMPLE_VALUE,
			   llround((double)stream->hits * profile->hit_time / PSEC_PER_NSEC));
	put_label(pprof, "cgroup", cgroup->path);
	for (int which = 0; which < NAME_FIELDS; which++)
		put_label(pprof, name_keys[which], cgroup->names[which]);
	put_label(pprof, "process", intern_key(&profile->processes, stream->process));
	put_message(&pprof->profile, SAMPLE, &pprof->outer);
}

static void put_object(struct pprof *pprof, struct frame frame)
{
	put_number(&pprof->outer, MAPPING_ID, frame.object_number + 1ULL);
	put_text(pprof, &pprof->outer, MAPPING_FILE, frame.object);
	put_text(pprof, &pprof->outer, MAPPING_BUILD_ID, frame.build_id);
	/* Or pprof would look for the file, to name the frames again. */
	put_number(&pprof->outer, MAPPING_HAS_FUNCTIONS, true);
	put_message(&pprof->profile, MAPPING, &pprof->outer);
}

static void put_frame(struct pprof *pprof, u64 id, struct frame frame)
{
	char *name = frame_name(frame);

	put_number(&pprof->outer, FUNCTION_ID, id);
	put_text(pprof, &pprof->outer, FUNCTION_NAME, name);
	put_text(pprof, &pprof->outer, FUNCTION_FILE, frame.object);
	put_message(&pprof->profile, FUNCTION, &pprof->outer);
	free(name);

	put_number(&pprof->outer, LOCATION_ID, id);
	put_number(&pprof->outer, LOCATION_MAPPING, frame.object_number + 1ULL);
	put_number(&pprof->inner, LINE_FUNCTION, id);
	put_message(&pprof->outer, LOCATION_LINE, &pprof->inner);
	put_message(&pprof->profile, LOCATION, &pprof->outer);
}

static void put_profile(struct pprof *pprof, const struct view_cgroup *top)
{
	const struct profile *profile = &pprof->view->profile;
	const struct stacks *stacks = &profile->stacks;

	put_heading(pprof);
	for (const struct view_cgroup *cgroup = top; cgroup < top->next; cgroup++)
		for (size_t i = cgroup->first; i < cgroup->below; i++)
			put_sample(pprof, cgroup, &profile->streams[i]);
	for (u32 i = 0; i < stacks->objects.count; i++)
		put_object(pprof, stacks_object(stacks, i));
	for (u32 i = 0; i < stacks->frames.count; i++)
		if (pprof->used[i])
			put_frame(pprof, i + 1ULL, stacks_frame(stacks, i));
	for (u32 i = 0; i < pprof->strings.count; i++)
		put_bytes(&pprof->profile, STRING, intern_key(&pprof->strings, i),
			  intern_size(&pprof->strings, i) - 1);
}

int pprof_write(FILE *file, const struct profile_view *view, const struct view_cgroup *top)
{
	struct pprof pprof = { .view = view, .profile.fd = -1, .outer.fd = -1, .inner.fd = -1 };
	int fd = dup(fileno(file));

	if (fd < 0)
		return -1;
	pprof.used = xcalloc(view->profile.stacks.frames.count, sizeof(*pprof.used));
	put_profile(&pprof, top);

	gzFile out = xcheck(gzdopen(fd, "w"));
	bool written = gzfwrite(pprof.profile.buffer, pprof.profile.used, 1, out);

	output_free(&pprof.profile);
	output_free(&pprof.outer);
	output_free(&pprof.inner);
	intern_free(&pprof.strings);
	free(pprof.used);
	return gzclose(out) != Z_OK || !written ? -1 : 0;
}
