// SPDX-License-Identifier: GPL-2.0
/* Stands in for a cgperf.ko of a later protocol version, which the tool must refuse. */

#include <linux/module.h>
#include <net/genetlink.h>

#include "../../include/uapi/linux/cgperf.h"

static struct genl_family family = {
	.name = CGPERF_FAMILY_NAME,
	.version = CGPERF_FAMILY_VERSION + 1,
	.module = THIS_MODULE,
};

module_driver(family, genl_register_family, genl_unregister_family);

MODULE_DESCRIPTION("A later protocol version, for testing cgperf's tool");
MODULE_LICENSE("GPL");
