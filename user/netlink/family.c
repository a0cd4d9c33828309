// SPDX-License-Identifier: GPL-2.0
#include <linux/cgperf.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/family.h>
#include <netlink/genl/genl.h>

#include "netlink/family.h"
#include "util/util.h"

static int usable_id(struct genl_family *family)
{
	if (!family)
		return pr_err("the cgperf module is not loaded: run 'modprobe cgperf' or 'insmod cgperf.ko'");
	if (genl_family_get_version(family) != CGPERF_FAMILY_VERSION)
		return pr_err("the module speaks protocol version %u and this tool version %d: use a tool and a module of one release",
			      genl_family_get_version(family), CGPERF_FAMILY_VERSION);
	return genl_family_get_id(family);
}

int family_find(void)
{
	struct nl_sock *socket = xcheck(nl_socket_alloc());
	struct nl_cache *families = NULL;
	int err = genl_connect(socket) ?: genl_ctrl_alloc_cache(socket, &families);

	nl_socket_free(socket);
	if (err)
		return pr_err("cannot list the generic netlink families: %s", nl_geterror(err));

	struct genl_family *family = genl_ctrl_search_by_name(families, CGPERF_FAMILY_NAME);
	int id = usable_id(family);

	genl_family_put(family);
	nl_cache_free(families);
	return id;
}
