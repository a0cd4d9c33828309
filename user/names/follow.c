// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "names/follow.h"

#define ARRIVALS	(IN_CREATE | IN_MOVED_TO | IN_ONLYDIR | IN_MASK_ADD)

/* A container whose directory is there, but not yet the file in it. */
struct awaited {
	struct source *source;
	int watch;
	char id[ID_LENGTH + 1];
};

/* Watches @dir, or else the nearest directory above it whose path is at least @least long. */
static int watch_nearest(struct follower *follower, const char *dir, size_t least, bool writes)
{
	if (follower->inotify < 0)
		return -1;

	char *path = xstrdup(dir);
	int watch = -1;

	for (char *end = strchr(path, '\0'); end && end >= path + least; end = strrchr(path, '/')) {
		*end = '\0';
		watch = inotify_add_watch(follower->inotify, path,
					  ARRIVALS | (writes ? IN_CLOSE_WRITE : 0));
		if (watch >= 0 || errno != ENOENT)
			break;
		writes = false;
	}
	if (watch < 0 && errno == ENOSPC)
		follower->error = errno;
	free(path);
	return watch;
}

static struct awaited *find_awaited(struct follower *follower, int watch)
{
	for (size_t i = 0; i < follower->nr_awaited; i++)
		if (follower->awaited[i].watch == watch)
			return &follower->awaited[i];
	return NULL;
}

static void take(struct follower *follower, struct source *source, const char *name)
{
	if (source_take(&follower->runtimes, source, name))
		return;

	char *dir = xasprintf("%s/%s%s", source->dir, name, source->file);

	*strrchr(dir, '/') = '\0';

	int watch = watch_nearest(follower, dir, strlen(source->dir) + 1, true);

	free(dir);
	if (watch < 0 || find_awaited(follower, watch))
		return;

	struct awaited *awaited = APPEND(follower->awaited, follower->nr_awaited);

	*awaited = (struct awaited){ .source = source, .watch = watch };
	memcpy(awaited->id, name, ID_LENGTH);
	/* The file, or a directory on the way to it, may have come before the watch. */
	take(follower, source, name);
}

/* Watches last only while they are needed, since a user may have only so many. */
static void try_again(struct follower *follower, struct awaited *awaited, bool removed)
{
	struct awaited old = *awaited;

	if (!removed && !source_take(&follower->runtimes, old.source, old.id)) {
		take(follower, old.source, old.id);
		return;
	}
	*awaited = follower->awaited[--follower->nr_awaited];
	inotify_rm_watch(follower->inotify, old.watch);
}

static void scan(struct follower *follower, struct source *source)
{
	int before = 0;

	/* While a watch is being set, the next directory down may be made. */
	do {
		before = source->watch;
		source->watch = watch_nearest(follower, source->dir, 1,
					      source->runtime == RUNTIME_PODMAN);
	} while (source->watch != before);

	DIR *dir = opendir(source->dir);

	if (!dir) {
		source_failed(&follower->runtimes, source, source->dir);
		source->exists = false;
		return;
	}
	/* It may have been made since. */
	source->watch = watch_nearest(follower, source->dir, 1, source->runtime == RUNTIME_PODMAN);
	source->fd = dirfd(dir);
	for (struct dirent *entry = readdir(dir); entry; entry = readdir(dir))
		take(follower, source, entry->d_name);
	source->fd = AT_FDCWD;
	closedir(dir);
	source->exists = true;
}

static void scan_from(struct follower *follower, size_t first)
{
	for (size_t i = first; i < follower->runtimes.nr_sources; i++)
		scan(follower, follower->runtimes.sources[i]);
}

void follower_scan(struct follower *follower)
{
	scan_from(follower, 0);
}

static void take_event(struct follower *follower, const struct inotify_event *event)
{
	struct awaited *awaited = find_awaited(follower, event->wd);
	bool removed = event->mask & IN_IGNORED;

	if (event->mask & IN_Q_OVERFLOW) {
		follower_scan(follower);
		return;
	}
	if (awaited)
		try_again(follower, awaited, removed);
	for (size_t i = 0; i < follower->runtimes.nr_sources; i++) {
		struct source *source = follower->runtimes.sources[i];

		if (source->watch != event->wd)
			continue;
		if (removed || (!source->exists && event->len && strstr(source->dir, event->name)))
			scan(follower, source);
		else if (source->exists && event->len)
			take(follower, source, event->name);
	}
}

/* Reads one batch, so that a runtime that never rests cannot keep the lock held. */
void follower_catch_up(struct follower *follower)
{
	_Alignas(struct inotify_event) char buffer[16384];
	ssize_t length = follower->running ? read(follower->inotify, buffer, sizeof(buffer)) : 0;

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (void *)(buffer + at);

		take_event(follower, event);
		at += sizeof(*event) + event->len;
	}
}

static void *follow_files(void *data)
{
	struct follower *follower = data;
	struct pollfd fds[] = {
		{ .fd = follower->stop, .events = POLLIN },
		{ .fd = follower->inotify, .events = POLLIN },
	};

	while (!fds[0].revents) {
		poll(fds, ARRAY_SIZE(fds), -1);
		pthread_mutex_lock(&follower->lock);
		follower_catch_up(follower);
		pthread_mutex_unlock(&follower->lock);
	}
	return NULL;
}

void follower_add_user(struct follower *follower, u32 uid)
{
	size_t count = follower->runtimes.nr_sources;

	for (size_t i = 0; i < count; i++)
		if (follower->runtimes.sources[i]->owner == uid)
			return;
	runtimes_add(&follower->runtimes, uid);
	scan_from(follower, count);
}

/* The commands wait for signals themselves, so the thread must take none. */
static int start_thread(struct follower *follower)
{
	pthread_attr_t attr;
	sigset_t all;

	sigfillset(&all);
	pthread_attr_init(&attr);
	pthread_attr_setsigmask_np(&attr, &all);

	int err = pthread_create(&follower->thread, &attr, follow_files, follower);

	pthread_attr_destroy(&attr);
	return err;
}

void follower_start(struct follower *follower, bool follow)
{
	*follower = (struct follower){ .lock = PTHREAD_MUTEX_INITIALIZER, .inotify = -1, .stop = -1 };
	if (follow) {
		follower->stop = eventfd(0, EFD_CLOEXEC);
		if (follower->stop >= 0)
			follower->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
		if (follower->inotify < 0)
			follower->error = errno;
	}
	follower_add_user(follower, 0);
	if (follower->inotify < 0)
		return;

	pthread_mutex_lock(&follower->lock);

	int err = start_thread(follower);

	follower->running = !err;
	follower->error = err ?: follower->error;
	pthread_mutex_unlock(&follower->lock);
}

void follower_stop(struct follower *follower)
{
	if (follower->running) {
		eventfd_write(follower->stop, 1);
		pthread_join(follower->thread, NULL);
	}
	if (follower->inotify >= 0)
		close(follower->inotify);
	if (follower->stop >= 0)
		close(follower->stop);
	free(follower->awaited);
	runtimes_free(&follower->runtimes);
}
