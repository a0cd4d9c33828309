// SPDX-License-Identifier: GPL-2.0
/*
 * Who may ask. A module cannot consult perf_event_paranoid, a security module or a seccomp
 * filter, so the sender shows an event that perf_event_open() has given it.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <net/netlink.h>

#include "netlink/admit.h"

/* Both the socket's opener and the sender need the capability, in the initial user namespace. */
int cgperf_check_capable(const struct sk_buff *request, struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_PERFMON) || netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack, "this needs CAP_PERFMON, in the initial user namespace");
	return -EPERM;
}

/* perf's file operations are not exported. Only the kernel names an anonymous inode's file. */
static const struct perf_event *event_of(const struct file *file)
{
	if (file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp(file->f_path.dentry->d_name.name, "[perf_event]"))
		return NULL;
	return file->private_data;
}

static int check_event(const struct perf_event *event, struct netlink_ext_ack *extack)
{
	if (!event) {
		NL_SET_ERR_MSG(extack, "the descriptor is not from perf_event_open()");
		return -EINVAL;
	}
	/* The system call asks less of those who count one task, or leave out the kernel. */
	if (READ_ONCE(event->attach_state) & PERF_ATTACH_TASK || event->attr.exclude_kernel ||
	    event->attr.type != PERF_TYPE_SOFTWARE || event->attr.config != PERF_COUNT_SW_DUMMY) {
		NL_SET_ERR_MSG(extack, "the descriptor must be a dummy event of a whole CPU, kernel included");
		return -EINVAL;
	}
	/* Each thread has its own credentials and filter. An owner that exits is set to NULL. */
	if (READ_ONCE(event->owner) != current) {
		NL_SET_ERR_MSG(extack, "the descriptor must be opened by the thread that sends it");
		return -EPERM;
	}
	return 0;
}

/* Call in the sender's context, so for a dump in its start callback. @perf_fd may be NULL. */
int cgperf_admit(const struct sk_buff *request, const struct nlattr *perf_fd,
		 struct netlink_ext_ack *extack)
{
	struct file *file;
	int err;

	if (!perf_fd) {
		if (netlink_capable(request, CAP_SYS_ADMIN))
			return 0;
		NL_SET_ERR_MSG(extack, "this needs a descriptor from perf_event_open(), or CAP_SYS_ADMIN");
		return -EPERM;
	}
	file = fget(nla_get_u32(perf_fd));
	if (!file) {
		NL_SET_ERR_MSG(extack, "the descriptor is not open");
		return -EBADF;
	}
	err = check_event(event_of(file), extack);
	fput(file);
	return err;
}
