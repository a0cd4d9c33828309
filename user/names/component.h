/* SPDX-License-Identifier: GPL-2.0 */
/* What one component of a cgroup's path says by itself, as runtimes and systemd spell it. */
#ifndef CGPERF_NAMES_COMPONENT_H
#define CGPERF_NAMES_COMPONENT_H

#include <limits.h>

#include "names/roster.h"

enum runtime {
	RUNTIME_PODMAN,
	RUNTIME_DOCKER,
	RUNTIME_CONTAINERD,
	RUNTIME_CRIO,
	RUNTIME_KUBELET,
	RUNTIMES
};

enum cgroup_role {
	ROLE_NONE,
	ROLE_CONTAINER,
	ROLE_MONITOR,	/* conmon, which runs beside a container */
	ROLE_POD,
	ROLE_MACHINE,	/* of systemd-nspawn or libvirt */
};

struct component {
	const char *unit;	/* the unit's name, within the component; or NULL */
	enum cgroup_role role;
	enum runtime runtime;	/* of a container or monitor; RUNTIMES if it could be any */
	char key[NAME_MAX + 1];	/* the container's id, the pod's UID or the machine's name */
};

void component_parse(struct component *component, const char *name);

/* Returns the systemd unit that has this cgroup, within @name; or NULL. */
const char *component_unit(const char *name);

/* Returns N for a path below "user.slice/user-N.slice", and otherwise 0. */
u32 path_user(const char *path);

#endif
