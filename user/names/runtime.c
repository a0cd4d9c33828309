// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "names/reader.h"
#include "names/runtime.h"
#include "util/json.h"

#define CONTAINERD_TASKS	"containerd/io.containerd.runtime.v2.task/k8s.io"
/* What Kubernetes calls the container that only holds a pod's namespaces. */
#define SANDBOX			"POD"
/* podman's metadata is JSON within a string. Longer metadata is not parsed. */
#define METADATA_MAX		4096

const char *runtime_root = "";

struct reading {
	struct roster *roster;
	enum runtime runtime;
	struct roster_entry *entry;	/* NULL for a list */
};

void source_failed(struct runtimes *all, const struct source *source, const char *path, int err)
{
	char **trouble = &all->trouble[source->runtime];

	if (!err || err == ENOENT || err == ENOTDIR || *trouble)
		return;
	pthread_mutex_lock(&all->roster.lock);
	if (err == EFBIG)
		*trouble = xasprintf("%s: it is not a plain file of at most %zu MiB", path,
				     all->max_file >> 20);
	else if (err == EMSGSIZE)
		*trouble = xasprintf("%s: a container in it has over %zu KiB or %zu values", path,
				     all->max_object >> 10, all->max_object / BYTES_PER_VALUE);
	else
		*trouble = xasprintf("%s: %s", path,
				     err == EACCES ? "it takes root or CAP_DAC_READ_SEARCH" :
				     err == EBADMSG ? "it is damaged" : strerror(err));
	pthread_mutex_unlock(&all->roster.lock);
}

static const char *string_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* Cuts @name at its underscores, and says whether that makes just @count parts. */
static bool split(char *name, char *parts[], size_t count)
{
	for (size_t i = 0; i < count; i++)
		parts[i] = strsep(&name, "_");
	return parts[count - 1] && !name;
}

/* Under Kubernetes, Docker and CRI-O have k8s_CONTAINER_POD_NAMESPACE_UID_ATTEMPT. */
static void set_container(struct roster *roster, struct roster_entry *entry, const char *name,
			  const char *image)
{
	if (!name)
		return;
	name += *name == '/';

	const char *fields[NAME_UNIT] = { [NAME_CONTAINER] = name, [NAME_IMAGE] = image };
	char *copy = xstrdup(name), *parts[6];

	if (split(copy, parts, ARRAY_SIZE(parts)) && !strcmp(parts[0], "k8s")) {
		fields[NAME_CONTAINER] = parts[1];
		fields[NAME_POD] = parts[2];
		fields[NAME_NAMESPACE] = parts[3];
	}
	roster_set(roster, entry, fields, true);
	free(copy);
}

static void take_docker(void *ctx, const json_t *config)
{
	const struct reading *reading = ctx;

	set_container(reading->roster, reading->entry, string_at(config, "Name"),
		      string_at(json_object_get(config, "Config"), "Image"));
}

/* A bundle's config.json has the names among its annotations. */
static void take_bundle(void *ctx, const json_t *config)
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
	const struct reading *reading = ctx;
	const json_t *annotations = json_object_get(config, "annotations");
	const char *fields[NAME_UNIT];

	for (enum name_field field = 0; field < NAME_UNIT; field++)
		fields[field] = string_at(annotations, keys[reading->runtime][field]);
	if (fields[NAME_POD] && !fields[NAME_CONTAINER])
		fields[NAME_CONTAINER] = SANDBOX;
	roster_set(reading->roster, reading->entry, fields, true);
}

/* podman lists all its containers in one file. */
static void take_listed(void *ctx, const json_t *container)
{
	const struct reading *reading = ctx;
	const char *id = string_at(container, "id") ?: "";
	const char *text = string_at(container, "metadata") ?: "";

	if (strspn(id, HEX_DIGITS) != ID_LENGTH || id[ID_LENGTH])
		return;

	json_t *metadata = json_loadb(text, strnlen(text, METADATA_MAX), 0, NULL);

	set_container(reading->roster, roster_add(reading->roster, id, false),
		      json_string_value(json_array_get(json_object_get(container, "names"), 0)),
		      string_at(metadata, "image-name"));
	json_decref(metadata);
}

static bool read_file(struct runtimes *all, const struct source *source, const char *name,
		      struct roster_entry *entry, json_object_fn *take)
{
	struct reading reading = { &all->roster, source->runtime, entry };
	char *path = xasprintf("%s/%s%s", source->dir, name, source->file ?: "");
	int err = read_objects(path, !entry, all->max_file, all->max_object, take, &reading);

	source_failed(all, source, path, err);
	free(path);
	return !err;
}

bool source_read_container(struct runtimes *all, const struct source *source,
			   struct roster_entry *entry)
{
	return read_file(all, source, entry->id, entry,
			 source->runtime == RUNTIME_DOCKER ? take_docker : take_bundle);
}

/* POD_NAMESPACE_CONTAINER-ID.log, where a name of 255 bytes may have lost the end of its id. */
static void take_log(struct roster *roster, char *parts[3], bool cut)
{
	const char *fields[NAME_UNIT] = {
		[NAME_POD] = parts[0], [NAME_NAMESPACE] = parts[1], [NAME_CONTAINER] = parts[2],
	};
	char *id = strrchr(parts[2], '-');

	if (!id)
		return;
	*id++ = '\0';
	*strchrnul(id, '.') = '\0';
	if (strlen(id) >= (cut ? SHORT_ID_LENGTH : ID_LENGTH) && strlen(id) <= ID_LENGTH)
		roster_set(roster, roster_add(roster, id, false), fields, false);
}

/* NAMESPACE_POD_UID */
static void take_pod(struct roster *roster, char *parts[3])
{
	const char *fields[NAME_UNIT] = { [NAME_NAMESPACE] = parts[0], [NAME_POD] = parts[1] };

	if (strlen(parts[2]) >= SHORT_ID_LENGTH && strlen(parts[2]) <= ID_LENGTH)
		roster_set(roster, roster_add(roster, parts[2], true), fields, true);
}

void source_read_entry(struct runtimes *all, const struct source *source, const char *name)
{
	char *copy = xstrdup(name), *parts[3];

	if (source->runtime == RUNTIME_PODMAN) {
		if (!strcmp(name, "containers.json") || !strcmp(name, "volatile-containers.json"))
			read_file(all, source, name, NULL, take_listed);
	} else if (split(copy, parts, ARRAY_SIZE(parts))) {
		/* The kubelet's logs have the names in their file names, which anyone may read. */
		if (!strcmp(basename(source->dir), "pods"))
			take_pod(&all->roster, parts);
		else
			take_log(&all->roster, parts, strlen(name) == NAME_MAX);
	}
	free(copy);
}

static void add_source(struct runtimes *all, enum runtime runtime, const char *top,
		       const char *below)
{
	static const char *const files[RUNTIMES] = {
		[RUNTIME_DOCKER]	= "/config.v2.json",
		[RUNTIME_CONTAINERD]	= "/config.json",
		[RUNTIME_CRIO]		= "/userdata/config.json",
	};

	*APPEND(all->sources, all->nr_sources) = (struct source){
		.runtime = runtime,
		.dir = xasprintf("%s%s/%s", runtime_root, top, below),
		.file = files[runtime],
		.watch = -1,
	};
}

/* podman's directory is named after its storage driver. */
static void add_storage(struct runtimes *all, const char *top)
{
	static const char *const dirs[] = {
		"overlay-containers", "vfs-containers", "btrfs-containers", "zfs-containers",
	};

	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++)
		add_source(all, RUNTIME_PODMAN, top, dirs[i]);
}

/* The value of a line such as: graphroot = "/srv/containers" */
static char *storage_setting(const char *key, const char *fallback)
{
	char *path = xasprintf("%s/etc/containers/storage.conf", runtime_root);
	char line[PATH_MAX], name[16], value[PATH_MAX];
	FILE *file = fopen(path, "re");
	bool found = false;

	while (file && !found && fgets(line, sizeof(line), file))
		found = sscanf(line, " %15[a-z] = %*1[\"']%4095[^\"'\n]", name, value) == 2 &&
			!strcmp(name, key);
	if (file)
		fclose(file);
	free(path);
	return xstrdup(found ? value : fallback);
}

/* Lists go first, since they spare the reading of a file for each container. */
static void locate_system(struct runtimes *all)
{
	char *graph = storage_setting("graphroot", "/var/lib/containers/storage");
	char *run = storage_setting("runroot", "/run/containers/storage");
	char *path = xasprintf("%s/etc/docker/daemon.json", runtime_root), why[1];
	json_t *docker = json_read_file(path, all->max_object, why, sizeof(why));

	add_storage(all, graph);
	add_storage(all, run);
	add_source(all, RUNTIME_KUBELET, "/var/log", "pods");
	add_source(all, RUNTIME_KUBELET, "/var/log", "containers");
	add_source(all, RUNTIME_DOCKER, string_at(docker, "data-root") ?: "/var/lib/docker",
		   "containers");
	add_source(all, RUNTIME_CONTAINERD, "/run", CONTAINERD_TASKS);
	add_source(all, RUNTIME_CONTAINERD, "/run/k3s", CONTAINERD_TASKS);
	add_source(all, RUNTIME_CRIO, run, "overlay-containers");
	json_decref(docker);
	free(path);
	free(run);
	free(graph);
}

static void locate_home(struct runtimes *all)
{
	struct passwd record, *user = NULL;
	char buffer[16384];

	if (getpwuid_r(all->owner, &record, buffer, sizeof(buffer), &user) || !user)
		return;

	char *storage = xasprintf("%s/.local/share/containers/storage", user->pw_dir);

	add_storage(all, storage);
	add_source(all, RUNTIME_DOCKER, user->pw_dir, ".local/share/docker/containers");
	free(storage);
}

void runtimes_locate(struct runtimes *all)
{
	if (all->owner)
		locate_home(all);
	else
		locate_system(all);
}

/* Documentation/names.rst states these limits, and the memory that follows from them. */
void runtimes_init(struct runtimes *all, u32 owner)
{
	*all = (struct runtimes){
		.owner			= owner,
		.max_file		= owner ? 4 << 20 : 32 << 20,
		.max_object		= owner ? 256 << 10 : 4 << 20,
		.roster.max_entries	= owner ? 4096 : 65536,
		.roster.max_name_bytes	= owner ? 512 << 10 : 16 << 20,
		.roster.lock		= PTHREAD_MUTEX_INITIALIZER,
	};
}

void runtimes_free(struct runtimes *all)
{
	for (size_t i = 0; i < all->nr_sources; i++)
		free(all->sources[i].dir);
	for (size_t i = 0; i < RUNTIMES; i++)
		free(all->trouble[i]);
	free(all->sources);
	roster_free(&all->roster);
}
