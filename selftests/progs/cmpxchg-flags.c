// SPDX-License-Identifier: GPL-2.0
/* Print the high bits of EFLAGS after a CMPXCHG16B: see vm/qemu/cmpxchg.patch. */

#include <stdio.h>

#ifdef __x86_64__
unsigned long flags_after_exchange(void *target);

/* After POPF, QEMU has the flags whole. Unpatched, it takes the SUB's operand for them. */
asm(".pushsection .text\n"
	"flags_after_exchange:\n"
	"	push %rbx\n"
	"	pushf\n"
	"	popf\n"
	"	sub $0x7700000, %rcx\n"
	"	cmpxchg16b (%rdi)\n"
	"	pushf\n"
	"	pop %rax\n"
	"	pop %rbx\n"
	"	ret\n"
	".popsection");
#endif

int main(void)
{
#ifdef __x86_64__
	static _Alignas(16) char target[16];

	printf("%lx\n", flags_after_exchange(target) & ~0xfffUL);
#endif
	return 0;
}
