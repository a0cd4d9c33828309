// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "names/component.h"

#define DIGITS		"0123456789"

/* A container's id follows one of these prefixes. systemd's driver then adds ".scope". */
static const struct {
	const char *prefix;
	enum cgroup_role role;
	enum runtime runtime;
} prefixes[] = {
	{ "cri-containerd-",	ROLE_CONTAINER,	RUNTIME_CONTAINERD },
	{ "docker-",		ROLE_CONTAINER,	RUNTIME_DOCKER },
	{ "libpod-",		ROLE_CONTAINER,	RUNTIME_PODMAN },
	{ "libpod-payload-",	ROLE_CONTAINER,	RUNTIME_PODMAN },
	{ "libpod-conmon-",	ROLE_MONITOR,	RUNTIME_PODMAN },
	{ "crio-",		ROLE_CONTAINER,	RUNTIME_CRIO },
	{ "crio-conmon-",	ROLE_MONITOR,	RUNTIME_CRIO },
	{ "",			ROLE_CONTAINER,	RUNTIMES },
};

/* Returns the rest of @text if it begins with @prefix, or else NULL. */
static const char *skip_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool set_key(struct component *component, enum cgroup_role role, const char *from,
		    const char *to)
{
	if (to <= from || to - from > NAME_MAX)
		return false;
	component->role = role;
	*(char *)mempcpy(component->key, from, to - from) = '\0';
	return true;
}

/* In each parse function, @end is where the name's suffix begins. */
static bool parse_container(struct component *component, const char *name, const char *end)
{
	if (end - name < ID_LENGTH || (*end && strcmp(end, ".scope")))
		return false;

	const char *id = end - ID_LENGTH;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (skip_prefix(name, prefixes[i].prefix) != id)
			continue;
		component->runtime = prefixes[i].runtime;
		return strspn(id, HEX_DIGITS) == ID_LENGTH &&
		       set_key(component, prefixes[i].role, id, end);
	}
	return false;
}

/* podUID, or kubepods-QOS-podUID.slice with underscores for the UID's dashes. */
static bool parse_pod(struct component *component, const char *name, const char *end)
{
	const char *last = !strcmp(end, ".slice") ? memrchr(name, '-', end - name) : NULL;
	const char *uid = skip_prefix(last ? last + 1 : name, "pod");

	/* A static pod's UID is a hash, with no dashes. */
	if (!uid || (end - uid != 36 && end - uid != 32) ||
	    uid + strspn(uid, HEX_DIGITS "-_") != end)
		return false;
	set_key(component, ROLE_POD, uid, end);
	for (char *at = strchr(component->key, '_'); at; at = strchr(at, '_'))
		*at = '-';
	return true;
}

/* Undoes systemd's \xNN. */
static void unescape(char *text)
{
	char *to = text;

	for (; *text; to++) {
		if (skip_prefix(text, "\\x") && strspn(text + 2, HEX_DIGITS) >= 2 &&
		    !skip_prefix(text, "\\x00")) {
			*to = strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += 4;
		} else {
			*to = *text++;
		}
	}
	*to = '\0';
}

/* libvirt puts its driver and a number before the name. */
static void drop_driver(char *key)
{
	const char *number = skip_prefix(key, "qemu-") ?: skip_prefix(key, "lxc-");
	size_t digits = number ? strspn(number, DIGITS) : 0;

	if (digits && number[digits] == '-' && number[digits + 1])
		memmove(key, number + digits + 1, strlen(number + digits));
}

static void parse_machine(struct component *component, const char *name, const char *end)
{
	const char *from = NULL;

	if (!strcmp(end, ".scope"))
		from = skip_prefix(name, "machine-");
	else if (!strcmp(end, ".service"))
		from = skip_prefix(name, "systemd-nspawn@");
	else if (skip_prefix(end, ".libvirt-"))
		from = name;
	if (!from || !set_key(component, ROLE_MACHINE, from, end))
		return;
	unescape(component->key);
	drop_driver(component->key);
}

/* Whether it is the suffix of a kind of systemd unit that has a cgroup. */
static bool is_unit_suffix(const char *suffix)
{
	static const char *const suffixes[] = {
		".scope", ".slice", ".service", ".socket", ".mount", ".swap",
	};

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(suffix, suffixes[i]))
			return true;
	return false;
}

void component_parse(struct component *component, const char *name)
{
	const char *end = strrchr(name, '.') ?: strchr(name, '\0');

	component->role = ROLE_NONE;
	/* systemd puts an underscore before a name that could be one of the kernel's files. */
	component->unit = end > name && is_unit_suffix(end) ? name + (*name == '_') : NULL;
	if (!parse_container(component, name, end) && !parse_pod(component, name, end))
		parse_machine(component, name, end);
}

const char *component_unit(const char *name)
{
	struct component component;

	component_parse(&component, name);
	return component.unit;
}

/* Whoever has a cgroup can make a "user-N.slice" inside, so only systemd's own place counts. */
u32 path_user(const char *path)
{
	const char *number = skip_prefix(skip_prefix(path, "user.slice/") ?: path, "user-");
	size_t digits = number ? strspn(number, DIGITS) : 0;

	if (!digits || !skip_prefix(number + digits, ".slice/"))
		return 0;

	u64 uid = strtoull(number, NULL, 10);

	return uid < UINT_MAX ? uid : 0;
}
