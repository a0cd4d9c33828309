// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "names/component.h"

#define DIGITS		"0123456789"
#define HEX_DIGITS	DIGITS "abcdef"

/* The id follows these. systemd's driver then adds ".scope". */
static const struct {
	const char *prefix;
	enum cgroup_role role;
	enum runtime runtime;
} makers[] = {
	{ "cri-containerd-",	ROLE_CONTAINER,	RUNTIME_CONTAINERD },
	{ "docker-",		ROLE_CONTAINER,	RUNTIME_DOCKER },
	{ "libpod-",		ROLE_CONTAINER,	RUNTIME_PODMAN },
	{ "libpod-payload-",	ROLE_CONTAINER,	RUNTIME_PODMAN },
	{ "libpod-conmon-",	ROLE_MONITOR,	RUNTIME_PODMAN },
	{ "crio-",		ROLE_CONTAINER,	RUNTIME_CRIO },
	{ "crio-conmon-",	ROLE_MONITOR,	RUNTIME_CRIO },
	{ "",			ROLE_CONTAINER,	RUNTIMES },
};

/* Most of the prefixes tried differ at once, so this is faster than the C library. */
static const char *after(const char *text, const char *prefix)
{
	for (; *prefix; prefix++, text++)
		if (*text != *prefix)
			return NULL;
	return text;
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

/* In all of these, @end is where the name's suffix begins. */
static bool parse_container(struct component *component, const char *name, const char *end)
{
	if (end - name < ID_LENGTH || (*end && component->type != UNIT_SCOPE))
		return false;

	const char *id = end - ID_LENGTH;

	for (size_t i = 0; i < ARRAY_SIZE(makers); i++) {
		if (after(name, makers[i].prefix) != id)
			continue;
		component->runtime = makers[i].runtime;
		return is_id(id) && set_key(component, makers[i].role, id, end);
	}
	return false;
}

/* podUID, or kubepods-QOS-podUID.slice with underscores for the UID's dashes. */
static bool parse_pod(struct component *component, const char *name, const char *end)
{
	const char *last = component->type == UNIT_SLICE ? memrchr(name, '-', end - name) : NULL;
	const char *uid = after(last ? last + 1 : name, "pod");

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
		if (after(text, "\\x") && strspn(text + 2, HEX_DIGITS) >= 2 && !after(text, "\\x00")) {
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
	const char *number = after(key, "qemu-") ?: after(key, "lxc-");
	size_t digits = number ? strspn(number, DIGITS) : 0;

	if (digits && number[digits] == '-' && number[digits + 1])
		memmove(key, number + digits + 1, strlen(number + digits));
}

static void parse_machine(struct component *component, const char *name, const char *end)
{
	const char *from = NULL;

	if (component->type == UNIT_SCOPE)
		from = after(name, "machine-");
	else if (component->type == UNIT_SERVICE)
		from = after(name, "systemd-nspawn@");
	else if (after(end, ".libvirt-"))
		from = name;
	if (!from || !set_key(component, ROLE_MACHINE, from, end))
		return;
	unescape(component->key);
	drop_driver(component->key);
}

static enum unit_type type_of(const char *suffix, size_t length)
{
	static const char suffixes[UNIT_TYPES][sizeof(".service")] = {
		[UNIT_SCOPE] = ".scope", [UNIT_SLICE] = ".slice", [UNIT_SERVICE] = ".service",
		[UNIT_SOCKET] = ".socket", [UNIT_MOUNT] = ".mount", [UNIT_SWAP] = ".swap",
	};
	char padded[sizeof(*suffixes)] = {};

	if (!length || length >= sizeof(padded))
		return UNIT_NONE;
	memcpy(padded, suffix, length);
	for (enum unit_type type = UNIT_SCOPE; type < UNIT_TYPES; type++)
		if (!memcmp(padded, suffixes[type], sizeof(padded)))
			return type;
	return UNIT_NONE;
}

void component_parse(struct component *component, const char *name, size_t length)
{
	const char *end = memrchr(name, '.', length) ?: name + length;

	component->role = ROLE_NONE;
	component->type = end > name ? type_of(end, name + length - end) : UNIT_NONE;
	/* systemd puts an underscore before a name that could be one of the kernel's files. */
	component->unit = component->type ? name + (*name == '_') : NULL;
	if (!parse_container(component, name, end) && !parse_pod(component, name, end))
		parse_machine(component, name, end);
}

const char *component_unit(const char *name)
{
	struct component component;

	component_parse(&component, name, strlen(name));
	return component.unit;
}

u32 component_user(const char *name)
{
	const char *number = after(name, "user-");
	size_t digits = number ? strspn(number, DIGITS) : 0;

	if (!digits || strcmp(number + digits, ".slice"))
		return 0;

	u64 uid = strtoull(number, NULL, 10);

	return uid < OWNER_KUBELET ? uid : 0;
}
