/* SPDX-License-Identifier: GPL-2.0 */
/* What lines.c uses of QEMU's plugin interface, for which Debian ships no header. */
#ifndef QEMU_PLUGIN_H
#define QEMU_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void execute_fn(unsigned int cpu, void *arg);
typedef void access_fn(unsigned int cpu, uint32_t access, uint64_t address, void *arg);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t id, void *block));
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, execute_fn *call, int flags, void *arg);
void qemu_plugin_register_vcpu_mem_cb(void *insn, access_fn *call, int flags, int kinds, void *arg);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
const void *qemu_plugin_insn_data(const void *insn);
uint64_t qemu_plugin_insn_vaddr(const void *insn);
bool qemu_plugin_mem_is_store(uint32_t access);

#define READS_AND_WRITES	3

/* A plugin defines these. */
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

#endif
