// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "profile/profile.h"
#include "util/file.h"

u32 profile_path(struct profile *profile, struct cgroup *cgroup)
{
	if (!cgroup->data) {
		u32 count = profile->paths.count;
		u32 number = intern_add_text(&profile->paths, cgroup->path);

		if (number == count)
			*APPEND(profile->ids, count) = cgroup->id;
		cgroup->data = (void *)((uintptr_t)number + 1);
	}
	return (uintptr_t)cgroup->data - 1;
}

void profile_free(struct profile *profile)
{
	free(profile->event);
	free(profile->tree);
	cgroup_env_free(&profile->cgroups);
	intern_free(&profile->paths);
	free(profile->ids);
	free(profile->streams);
}

char *profile_summary(const struct profile *profile)
{
	return xasprintf("%llu samples of %s (%s %llu) in %.2f s; %llu lost, %llu in unnamed cgroups, throttled %llu times",
			 profile->samples, profile->event, profile->period ? "period" : "frequency",
			 profile->period ?: profile->frequency,
			 (double)profile->duration / NSEC_PER_SEC,
			 profile->lost, profile->unnamed, profile->throttled);
}

bool path_in_tree(const char *path, const char *tree)
{
	size_t length = strlen(tree);

	return !strcmp(tree, "/") ||
	       (!strncmp(path, tree, length) && (!path[length] || path[length] == '/'));
}

/* A name may be longer than gzprintf() can take. */
static void put_text(gzFile out, const char *text)
{
	gzputc(out, '\t');
	gzputs(out, text);
}

static void put_header(gzFile out, const struct profile *profile)
{
	gzprintf(out, PROFILE_MAGIC "\t%d\nevent", PROFILE_VERSION);
	put_text(out, profile->event);
	gzputs(out, "\ntree");
	put_text(out, profile->tree);
	gzprintf(out, "\nfrequency\t%llu\nperiod\t%llu\nduration\t%llu\n",
		 profile->frequency, profile->period, profile->duration);
	gzprintf(out, "lost\t%llu\nthrottled\t%llu\nunnamed\t%llu\n",
		 profile->lost, profile->throttled, profile->unnamed);
}

static void put_cgroups(gzFile out, const struct profile *profile)
{
	for (u32 i = 0; i < profile->paths.count; i++) {
		gzprintf(out, "cgroup\t%llu", profile->ids[i]);
		put_text(out, intern_key(&profile->paths, i));
		gzputc(out, '\n');
	}
}

static void put_frames(gzFile out, const struct stacks *stacks)
{
	for (u32 i = 0; i < stacks->frames.count; i++) {
		struct frame frame = stacks_frame(stacks, i);

		gzputs(out, "frame");
		put_text(out, frame.object);
		put_text(out, frame.symbol);
		gzprintf(out, "\t%llu\n", frame.offset);
	}
}

static void put_streams(gzFile out, const struct profile *profile)
{
	for (size_t i = 0; i < profile->stream_count; i++) {
		const struct stream *stream = &profile->streams[i];
		struct stack stack = stacks_get(profile->stacks, stream->stack);

		gzprintf(out, "stream\t%llu\t%llu\t%llu", profile->ids[stream->path],
			 stream->samples, stream->hits);
		for (size_t level = 0; level < stack.depth; level++)
			gzprintf(out, "\t%u", stack.frames[level]);
		gzputc(out, '\n');
	}
}

static int put_profile(FILE *file, const void *data)
{
	const struct profile *profile = data;
	int fd = dup(fileno(file));
	int status = Z_OK;

	if (fd < 0)
		return -1;

	gzFile out = xcheck(gzdopen(fd, "w"));

	put_header(out, profile);
	put_cgroups(out, profile);
	put_frames(out, profile->stacks);
	put_streams(out, profile);
	gzprintf(out, "end\t%llu\n", profile->samples);
	/* zlib keeps the first error, and writes nothing after it. */
	gzerror(out, &status);
	return gzclose(out) != Z_OK || status != Z_OK ? -1 : 0;
}

int profile_write(const struct profile *profile, const char *file)
{
	return file_write(file, put_profile, profile);
}
