// SPDX-License-Identifier: GPL-2.0
/* Misbehaves on request, to show that run-vm notices. */

#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

static char *fault = "";
module_param(fault, charp, 0);
MODULE_PARM_DESC(fault, "warn, pin or leak");

static void *lost;

static int __init faulty_init(void)
{
	WARN_ON(!strcmp(fault, "warn"));
	if (!strcmp(fault, "pin"))
		__module_get(THIS_MODULE);
	/* Several, since a stale copy of a pointer can hide one from the scan. */
	for (int i = 0; i < 16 && !strcmp(fault, "leak"); i++)
		WRITE_ONCE(lost, kmalloc(100, GFP_KERNEL));
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("Faults for testing cgperf's guest runner");
MODULE_LICENSE("GPL");
