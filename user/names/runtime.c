// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "names/runtime.h"
#include "names/skim.h"

#define CONTAINERD_TASKS	"containerd/io.containerd.runtime.v2.task/k8s.io"
/* What Kubernetes calls the container that only holds a pod's namespaces. */
#define SANDBOX			"POD"

const char *runtime_root = "";

static void note_trouble(struct runtimes *all, const struct source *source, const char *path,
			 const char *why)
{
	if (!all->trouble[source->runtime])
		all->trouble[source->runtime] = xasprintf("%s: %s", path, why);
}

void source_failed(struct runtimes *all, const struct source *source, const char *path)
{
	if (errno == EACCES)
		note_trouble(all, source, path, "it takes root or CAP_DAC_READ_SEARCH");
	else if (errno == EFBIG)
		note_trouble(all, source, path, "it is not a plain file of at most 64 MiB");
	else if (errno != ENOENT && errno != ENOTDIR)
		note_trouble(all, source, path, strerror(errno));
}

static ssize_t read_text(struct runtimes *all, int fd)
{
	ssize_t length = pread(fd, all->text, all->text_size, 0);
	struct stat info;

	/* Nearly every file fits where an earlier one did. A pipe refuses pread(). */
	if (length > 0 && (size_t)length < all->text_size)
		return length;
	if (fstat(fd, &info))
		return -1;
	if (!S_ISREG(info.st_mode) || info.st_size > RUNTIME_FILE_MAX) {
		errno = EFBIG;
		return -1;
	}
	if ((size_t)info.st_size >= all->text_size) {
		all->text_size = info.st_size + 1;
		all->text = xreallocarray(all->text, all->text_size + SKIM_SLACK, 1);
	}
	return pread(fd, all->text, info.st_size, 0);
}

/* The text lasts until the next call. A user's file could be a link or a pipe. */
static const char *read_file(struct runtimes *all, int dir, const char *path, int flags)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);

	if (fd < 0)
		return NULL;

	ssize_t length = read_text(all, fd);

	close(fd);
	/* An empty file is about to be written. */
	if (!length)
		errno = ENOENT;
	if (length <= 0)
		return NULL;
	memset(all->text + length, 0, 1 + SKIM_SLACK);
	return all->text;
}

static void set_json(struct runtimes *all, struct roster_entry *entry, enum name_field field,
		     const char *value)
{
	char text[SKIM_STRING_SIZE];

	roster_set(&all->roster, entry, field, skim_string(text, value));
}

/* Cuts @name at its underscores, and says whether that makes just @count parts. */
static bool split(char *name, char *parts[], size_t count)
{
	size_t found = 1;

	for (const char *at = strchr(name, '_'); at; at = strchr(at + 1, '_'))
		found++;
	for (size_t i = 0; found == count && i < count; i++)
		parts[i] = strsep(&name, "_");
	return found == count;
}

/* Under Kubernetes, Docker and CRI-O have k8s_CONTAINER_POD_NAMESPACE_UID_ATTEMPT. */
static bool set_container(struct runtimes *all, struct roster_entry *entry, const char *value)
{
	char text[SKIM_STRING_SIZE], *parts[6];

	if (!skim_string(text, value))
		return false;

	char *name = text + (*text == '/');

	if (!strncmp(name, "k8s_", 4) && split(name, parts, ARRAY_SIZE(parts))) {
		name = parts[1];
		roster_set(&all->roster, entry, NAME_POD, parts[2]);
		roster_set(&all->roster, entry, NAME_NAMESPACE, parts[3]);
	}
	roster_set(&all->roster, entry, NAME_CONTAINER, name);
	return true;
}

static bool parse_docker(struct runtimes *all, struct roster_entry *entry, const char *text)
{
	static const char *const keys[] = { "Name", "Config", "State" };
	const char *values[ARRAY_SIZE(keys)];

	if (!skim_members(text, keys, values, ARRAY_SIZE(keys)) ||
	    !set_container(all, entry, values[0]))
		return false;
	set_json(all, entry, NAME_IMAGE, skim_member(values[1], "Image"));
	entry->read_running = !strncmp(skim_member(values[2], "Running") ?: "", "true", 4);
	return true;
}

/* A bundle's config.json has the names among its annotations. */
static bool parse_bundle(struct runtimes *all, struct roster_entry *entry, const char *text,
			 enum runtime runtime)
{
	static const char *const keys[RUNTIMES][NAME_UNIT] = {
		[RUNTIME_CONTAINERD] = {
			[NAME_CONTAINER]	= "io.kubernetes.cri.container-name",
			[NAME_POD]		= "io.kubernetes.cri.sandbox-name",
			[NAME_NAMESPACE]	= "io.kubernetes.cri.sandbox-namespace",
			[NAME_IMAGE]		= "io.kubernetes.cri.image-name",
		},
		[RUNTIME_CRIO] = {
			[NAME_CONTAINER]	= "io.kubernetes.container.name",
			[NAME_POD]		= "io.kubernetes.pod.name",
			[NAME_NAMESPACE]	= "io.kubernetes.pod.namespace",
			[NAME_IMAGE]		= "io.kubernetes.cri-o.ImageName",
		},
	};
	const char *values[NAME_UNIT];

	if (!skim_members(skim_member(text, "annotations"), keys[runtime], values, NAME_UNIT))
		return false;
	for (enum name_field field = 0; field < NAME_UNIT; field++)
		set_json(all, entry, field, values[field]);
	if (values[NAME_POD] && !values[NAME_CONTAINER])
		roster_set(&all->roster, entry, NAME_CONTAINER, SANDBOX);
	return true;
}

static void take_listed(struct runtimes *all, const struct source *source, const char *object)
{
	static const char *const keys[] = { "id", "names", "metadata" };
	const char *values[ARRAY_SIZE(keys)];
	bool whole = skim_members(object, keys, values, ARRAY_SIZE(keys));
	const char *id = values[0];

	if (!whole || !id || *id++ != '"' || !is_id(id) || id[ID_LENGTH] != '"')
		return;

	struct roster_entry *entry = roster_add(&all->roster, source->owner, id, ID_LENGTH);
	char metadata[SKIM_STRING_SIZE];

	entry->complete |= set_container(all, entry, skim_first(values[1]));
	set_json(all, entry, NAME_IMAGE, skim_member(skim_string(metadata, values[2]), "image-name"));
}

/* podman lists all its containers in one file. Those that come before any damage are taken. */
static bool parse_list(struct runtimes *all, const struct source *source, const char *text)
{
	const char *at = skim_first(text);

	for (; at && *at == '{'; at = skim_next(at))
		take_listed(all, source, at);
	return at ? *at == ']' : !strncmp(text, "null", 4);
}

/* @entry is NULL for a list. */
static bool take_file(struct runtimes *all, struct source *source, const char *name,
		      struct roster_entry *entry)
{
	char path[PATH_MAX + 2 * NAME_MAX], *end = stpcpy(path, source->dir);

	stpcpy(stpcpy(stpcpy(end, "/"), name), source->file ?: "");

	const char *text = read_file(all, source->fd, source->fd == AT_FDCWD ? path : end + 1,
				     O_NOFOLLOW);

	if (!text) {
		source_failed(all, source, path);
		return false;
	}
	if (!entry ? parse_list(all, source, text) :
	    source->runtime == RUNTIME_DOCKER ? parse_docker(all, entry, text) :
						parse_bundle(all, entry, text, source->runtime))
		return true;
	note_trouble(all, source, path, "it is damaged");
	return false;
}

static bool take_container(struct runtimes *all, struct source *source, const char *id)
{
	struct roster_entry *entry = roster_add(&all->roster, source->owner, id, ID_LENGTH);

	if (entry->complete)
		return true;
	entry->complete = take_file(all, source, id, entry);
	if (entry->complete && source->runtime == RUNTIME_DOCKER)
		entry->renamer = source;
	return entry->complete;
}

/* A container may have been renamed since it was last stopped, as Compose does to a new one. */
void runtimes_refresh(struct runtimes *all, struct roster_entry *entry)
{
	if (!entry->renamer)
		return;

	u64 now = monotonic_ns();

	if (entry->checked_at && now - entry->checked_at < NSEC_PER_SEC)
		return;
	/* The first cgroup of one that was running is the one that it was running in. */
	if (entry->checked_at || !entry->read_running)
		take_file(all, entry->renamer, entry->id, entry);
	entry->checked_at = now;
}

/* POD_NAMESPACE_CONTAINER-ID.log, where a name of 255 bytes may have lost the end of its id. */
static void take_log(struct runtimes *all, char *parts[3], bool cut)
{
	char *id = strrchr(parts[2], '-');

	if (!id)
		return;
	*id++ = '\0';

	size_t length = strchrnul(id, '.') - id;

	if (length < (cut ? SHORT_ID_LENGTH : ID_LENGTH) || length > ID_LENGTH)
		return;

	struct roster_entry *entry = roster_add(&all->roster, 0, id, length);

	roster_set(&all->roster, entry, NAME_CONTAINER, parts[2]);
	roster_set(&all->roster, entry, NAME_POD, parts[0]);
	roster_set(&all->roster, entry, NAME_NAMESPACE, parts[1]);
}

/* NAMESPACE_POD_UID */
static void take_pod(struct runtimes *all, char *parts[3])
{
	size_t length = strlen(parts[2]);

	if (length < SHORT_ID_LENGTH || length > ID_LENGTH)
		return;

	struct roster_entry *entry = roster_add(&all->roster, OWNER_KUBELET, parts[2], length);

	roster_set(&all->roster, entry, NAME_NAMESPACE, parts[0]);
	roster_set(&all->roster, entry, NAME_POD, parts[1]);
	entry->complete = true;
}

/* The kubelet's logs say all in their names, which anyone may read. */
static void take_kubelet(struct runtimes *all, const struct source *source, const char *name)
{
	char copy[NAME_MAX + 1], *parts[3];
	size_t length = stpcpy(copy, name) - copy;

	if (!split(copy, parts, ARRAY_SIZE(parts)))
		return;
	if (source->owner == OWNER_KUBELET)
		take_pod(all, parts);
	else
		take_log(all, parts, length == NAME_MAX);
}

bool source_take(struct runtimes *all, struct source *source, const char *name)
{
	if (source->file)
		return !is_id(name) || name[ID_LENGTH] || take_container(all, source, name);
	if (source->runtime == RUNTIME_KUBELET)
		take_kubelet(all, source, name);
	else if (!strcmp(name, "containers.json") || !strcmp(name, "volatile-containers.json"))
		take_file(all, source, name, NULL);
	return true;
}

static void add_source(struct runtimes *all, enum runtime runtime, u32 owner, const char *top,
		       const char *below)
{
	static const char *const files[RUNTIMES] = {
		[RUNTIME_DOCKER]	= "/config.v2.json",
		[RUNTIME_CONTAINERD]	= "/config.json",
		[RUNTIME_CRIO]		= "/userdata/config.json",
	};
	struct source *source = xmalloc(sizeof(*source));

	*source = (struct source){
		.runtime = runtime,
		.owner = owner,
		.dir = xasprintf("%s%.*s/%s", runtime_root, NAME_MAX_BYTES, top, below),
		.file = files[runtime],
		.fd = AT_FDCWD,
		.watch = -1,
	};
	*APPEND(all->sources, all->nr_sources) = source;
}

/* podman's directory is named after its storage driver. */
static void add_storage(struct runtimes *all, u32 owner, const char *top)
{
	static const char *const dirs[] = {
		"overlay-containers", "vfs-containers", "btrfs-containers", "zfs-containers",
	};

	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++)
		add_source(all, RUNTIME_PODMAN, owner, top, dirs[i]);
}

static const char *read_settings(struct runtimes *all, const char *name)
{
	char *path = xasprintf("%s/etc/%s", runtime_root, name);
	const char *text = read_file(all, AT_FDCWD, path, 0);

	free(path);
	return text;
}

/* The value of a line such as: graphroot = "/srv/containers" */
static char *storage_setting(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += strspn(line, " \t\n");
		if (strncmp(line, key, strlen(key)))
			continue;
		line += strlen(key);
		line += strspn(line, " \t=");
		if (*line == '"' || *line == '\'')
			return xstrndup(line + 1, strcspn(line + 1, "\"'\n"));
	}
	return NULL;
}

/* Lists go first, since they spare the reading of a file for each container. */
static void add_system(struct runtimes *all)
{
	const char *settings = read_settings(all, "containers/storage.conf");
	char *graph = storage_setting(settings, "graphroot");
	char *run = storage_setting(settings, "runroot") ?: xstrdup("/run/containers/storage");
	const char *data = skim_member(read_settings(all, "docker/daemon.json"), "data-root");
	char text[SKIM_STRING_SIZE];

	add_storage(all, 0, graph ?: "/var/lib/containers/storage");
	add_storage(all, 0, run);
	add_source(all, RUNTIME_KUBELET, OWNER_KUBELET, "/var/log", "pods");
	add_source(all, RUNTIME_KUBELET, 0, "/var/log", "containers");
	add_source(all, RUNTIME_DOCKER, 0, skim_string(text, data) ?: "/var/lib/docker", "containers");
	add_source(all, RUNTIME_CONTAINERD, 0, "/run", CONTAINERD_TASKS);
	add_source(all, RUNTIME_CONTAINERD, 0, "/run/k3s", CONTAINERD_TASKS);
	add_source(all, RUNTIME_CRIO, 0, run, "overlay-containers");
	free(run);
	free(graph);
}

void runtimes_add(struct runtimes *all, u32 owner)
{
	if (!owner) {
		add_system(all);
		return;
	}

	const struct passwd *user = getpwuid(owner);
	const char *home = user ? user->pw_dir : "/nonexistent";
	char *storage = xasprintf("%s/.local/share/containers/storage", home);

	add_storage(all, owner, storage);
	add_source(all, RUNTIME_DOCKER, owner, home, ".local/share/docker/containers");
	free(storage);
}

void runtimes_free(struct runtimes *all)
{
	for (size_t i = 0; i < all->nr_sources; i++) {
		free(all->sources[i]->dir);
		free(all->sources[i]);
	}
	for (size_t i = 0; i < RUNTIMES; i++)
		free(all->trouble[i]);
	free(all->sources);
	free(all->text);
	roster_free(&all->roster);
}
