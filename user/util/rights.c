// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/capability.h>

#include "util/parse.h"
#include "util/rights.h"

/* The kernel gives the initial user namespace this inode number. */
#define INITIAL_USER_NS	0xeffffffdU

struct capabilities {
	struct __user_cap_header_struct header;
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
};

static int capabilities_get(struct capabilities *caps)
{
	*caps = (struct capabilities){ .header.version = _LINUX_CAPABILITY_VERSION_3 };
	return syscall(SYS_capget, &caps->header, caps->sets);
}

static bool has(int cap)
{
	struct capabilities caps;

	return !capabilities_get(&caps) &&
	       caps.sets[CAP_TO_INDEX(cap)].effective & CAP_TO_MASK(cap);
}

static bool in_user_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/user", &status) && status.st_ino != INITIAL_USER_NS;
}

const char *rights_explain(int error)
{
	static char text[256];
	char *line = read_line("/proc/sys/kernel/perf_event_paranoid");
	int level = line ? strtol(line, NULL, 10) : 0;
	bool filtered = prctl(PR_GET_SECCOMP) > 0;

	free(line);
	/* The setting refuses with EACCES. Levels above 2 are Debian's and Ubuntu's. */
	if (error == EACCES && level > 0 && in_user_namespace())
		snprintf(text, sizeof(text),
			 "kernel.perf_event_paranoid is %d, and neither root nor CAP_PERFMON counts in a user namespace",
			 level);
	else if (error == EACCES && level > 2 && !has(CAP_SYS_ADMIN))
		snprintf(text, sizeof(text),
			 "kernel.perf_event_paranoid is %d, which takes root or CAP_SYS_ADMIN; at 2, CAP_PERFMON is enough",
			 level);
	else if (error == EACCES && level > 0 && !has(CAP_SYS_ADMIN) && !has(CAP_PERFMON))
		snprintf(text, sizeof(text),
			 "kernel.perf_event_paranoid is %d; run as root, or with CAP_PERFMON", level);
	else if (error == EACCES || error == EPERM)
		snprintf(text, sizeof(text), "%s bars perf_event_open (%s)",
			 filtered ? "a seccomp filter or a security module" : "a security module",
			 strerror(error));
	else
		snprintf(text, sizeof(text), "perf_event_open: %s%s", strerror(error),
			 filtered ? ", perhaps from the seccomp filter" : "");
	return text;
}

/* The ambient set loses whatever these lose. */
static void take_out(struct capabilities *caps, int cap)
{
	struct __user_cap_data_struct *sets = &caps->sets[CAP_TO_INDEX(cap)];

	sets->effective &= ~CAP_TO_MASK(cap);
	sets->permitted &= ~CAP_TO_MASK(cap);
	sets->inheritable &= ~CAP_TO_MASK(cap);
}

int rights_drop_admin(void)
{
	struct capabilities caps;

	if (has(CAP_SYS_ADMIN) && !has(CAP_PERFMON))
		return pr_err("CAP_PERFMON is needed too, since CAP_SYS_ADMIN is given up at the start");

	/* Only CAP_SETPCAP can change the bounding set. With no_new_privs, no exec draws on it. */
	if (!prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) &&
	    !(has(CAP_SETPCAP) && prctl(PR_CAPBSET_DROP, (unsigned long)CAP_SYS_ADMIN)) &&
	    !capabilities_get(&caps)) {
		take_out(&caps, CAP_SYS_ADMIN);
		take_out(&caps, CAP_SETPCAP);
		if (!syscall(SYS_capset, &caps.header, caps.sets))
			return 0;
	}
	return pr_err("cannot give up CAP_SYS_ADMIN: %s", strerror(errno));
}
