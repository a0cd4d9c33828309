/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opens ELF files, which may belong to a container and may hold anything. They are read
 * and never mapped, since their owner could kill us by cutting a mapped file short.
 */
#ifndef CGPERF_ELF_ELF_H
#define CGPERF_ELF_ELF_H

#include <gelf.h>

#include "util/util.h"

/* No more bytes than this are read from a file for one purpose. */
#define ELF_MAX_READ	(1ULL << 31)
/* Linkers make one or two. */
#define MAX_SEGMENTS	64

/* The parts of a file that hold code. Their addresses are the linker's. */
struct segments {
	struct segment {
		u64 offset;
		u64 address;
		u64 size;
	} all[MAX_SEGMENTS];
	size_t count;
};

/* Both return false if there is no code there. */
bool segments_offset(const struct segments *segments, u64 address, u64 *offset);
bool segments_address(const struct segments *segments, u64 offset, u64 *address);

struct elf_file {
	int fd;			/* like the next two, it is the caller's */
	int root;
	const char *path;
	Elf *elf;
	int debug_fd;		/* of its separate debug file, or -1 */
	char *build_id;		/* in hex, or NULL */
	struct segments segments;
};

/*
 * Opens a regular file, and nothing that could block or have side effects.
 * @root is a directory that stands for "/", or AT_FDCWD. Returns -1 on failure.
 */
int open_regular(int root, const char *path);

/*
 * The file that is open as @fd is at @path under @root, where its debug file is sought
 * first. Returns false if it is not ELF. Either way, elf_file_close() must follow.
 */
bool elf_file_open(struct elf_file *file, int fd, int root, const char *path);
void elf_file_close(struct elf_file *file);
/* Opens a debug file by its build id, or else at @path. Returns -1 if neither is that file. */
int elf_open_debug_file(const struct elf_file *file, const void *build_id, size_t size,
			const char *path);
/* Returns a descriptor for the vDSO that the kernel gave to this process, or -1. */
int elf_open_vdso(void);

/* Returns a new handle, or NULL if the file is not ELF, or has tables that are too large. */
Elf *elf_read(int fd);
/* Returns the name of a section, which may be empty, and fills in its header. */
const char *elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);
/* Both return NULL if there is no such section, and the second if it has no bytes. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
Elf_Data *elf_section_bytes(Elf *elf, const char *name, GElf_Shdr *header);

#endif
