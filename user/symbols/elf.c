// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <linux/openat2.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <zlib.h>

#include "symbols/elf.h"

#define DEBUG_DIR	"/usr/lib/debug"
#define BUILD_ID_MAX	64

/* What marks a debug file as the right one: the build id, or without one the CRC. */
struct debug_mark {
	const unsigned char *build_id;
	int build_id_size;
	u32 crc;
};

int open_regular(int root, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = root == AT_FDCWD ? 0 : RESOLVE_IN_ROOT,
	};
	int place = syscall(SYS_openat2, root, path, &how, sizeof(how));
	struct stat info;
	int fd = -1;

	if (place < 0)
		return -1;
	if (!fstat(place, &info) && S_ISREG(info.st_mode) && info.st_size) {
		char *link = xasprintf("/proc/self/fd/%d", place);

		fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		free(link);
	}
	close(place);
	return fd;
}

static bool has_mark(Elf *elf, const struct debug_mark *mark)
{
	if (mark->build_id_size > 0) {
		const void *id = NULL;

		return dwelf_elf_gnu_build_id(elf, &id) == mark->build_id_size &&
		       !memcmp(id, mark->build_id, mark->build_id_size);
	}

	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && crc32_z(0, (const u8 *)bytes, size) == mark->crc;
}

static int open_debug_file(int root, const char *path, const struct debug_mark *mark)
{
	int fd = open_regular(root, path);

	if (fd < 0)
		return -1;

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool right = elf_kind(elf) == ELF_K_ELF && has_mark(elf, mark);

	elf_end(elf);
	if (right)
		return fd;
	close(fd);
	return -1;
}

static char *build_id_path(const struct debug_mark *mark)
{
	char hex[2 * BUILD_ID_MAX + 1];

	for (size_t i = 0; i < (size_t)mark->build_id_size; i++)
		snprintf(hex + 2 * i, 3, "%02x", mark->build_id[i]);
	return xasprintf(DEBUG_DIR "/.build-id/%.2s/%s.debug", hex, hex + 2);
}

/* libdw's own search knows only our root, and may ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **root, const char *path, Dwarf_Addr base,
			   const char *file, const char *link, GElf_Word crc, char **found)
{
	struct debug_mark mark = { .crc = crc };
	const char *slash = strrchr(path, '/');
	GElf_Addr unused = 0;
	char *paths[4];
	size_t count = 0;
	int fd = -1;

	mark.build_id_size = dwfl_module_build_id(module, &mark.build_id, &unused);
	if (mark.build_id_size > 1 && mark.build_id_size <= BUILD_ID_MAX)
		paths[count++] = build_id_path(&mark);
	if (link && slash) {
		int dir = slash - path;

		paths[count++] = xasprintf("%.*s/%s", dir, path, link);
		paths[count++] = xasprintf("%.*s/.debug/%s", dir, path, link);
		paths[count++] = xasprintf(DEBUG_DIR "%.*s/%s", dir, path, link);
	}
	for (size_t i = 0; i < count; i++) {
		/* A debug link often names a file just like the program. */
		if (fd < 0 && strcmp(paths[i], path)) {
			fd = open_debug_file(*(int *)*root, paths[i], &mark);
			if (fd < 0)
				fd = open_debug_file(AT_FDCWD, paths[i], &mark);
		}
		free(paths[i]);
	}
	return fd;
}

static void add_functions(struct symtab *table, Dwfl_Module *module, const char *path,
			  const GElf_Phdr *segment, Dwarf_Addr bias)
{
	int count = dwfl_module_getsymtab(module);

	for (int i = 1; i < count; i++) {
		GElf_Addr address = 0;
		GElf_Sym sym = {};
		const char *name = dwfl_module_getsym_info(module, i, &sym, &address,
							   NULL, NULL, NULL);
		u64 within = address - bias - segment->p_vaddr;
		u64 start = segment->p_offset + within;
		int type = GELF_ST_TYPE(sym.st_info);

		if (name && *name && sym.st_size && within < segment->p_filesz &&
		    (type == STT_FUNC || type == STT_GNU_IFUNC))
			symtab_add(table, path, name, start, start + sym.st_size,
				   GELF_ST_BIND(sym.st_info) != STB_LOCAL);
	}
}

static void read_module(struct symtab *table, Dwfl_Module *module, int root, const char *path)
{
	Dwarf_Addr bias = 0;
	Elf *elf = dwfl_module_getelf(module, &bias);
	void **user_data = NULL;
	GElf_Phdr segment;

	dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = &root;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			add_functions(table, module, path, &segment, bias);
	symtab_sort(table);
}

void elf_read_symbols(struct symtab *table, int fd, int root, const char *path)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	Dwfl *dwfl = xcheck(dwfl_begin(&callbacks));
	int copy = dup(fd);
	Dwfl_Module *module = copy < 0 ? NULL : dwfl_report_elf(dwfl, path, path, copy, 0, true);

	dwfl_report_end(dwfl, NULL, NULL);
	/* libdw owns the copy only if it took the file. */
	if (module)
		read_module(table, module, root, path);
	else if (copy >= 0)
		close(copy);
	dwfl_end(dwfl);
}

void elf_read_vdso(struct symtab *table)
{
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0)
		return;
	/* The section headers end the image. */
	if (write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) > 0)
		elf_read_symbols(table, fd, AT_FDCWD, "[vdso]");
	close(fd);
}
