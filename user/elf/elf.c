// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/libdwelf.h>
#include <linux/openat2.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <zlib.h>

#include "elf/elf.h"

#define DEBUG_DIR	"/usr/lib/debug"
#define BUILD_ID_MAX	64

/* What marks a debug file as the right one: the build id, or without one the CRC. */
struct debug_mark {
	const void *build_id;
	ssize_t build_id_size;
	GElf_Word crc;
};

bool segments_offset(const struct segments *segments, u64 address, u64 *offset)
{
	for (size_t i = 0; i < segments->count; i++) {
		*offset = address - segments->all[i].address + segments->all[i].offset;
		if (address - segments->all[i].address < segments->all[i].size)
			return true;
	}
	return false;
}

bool segments_address(const struct segments *segments, u64 offset, u64 *address)
{
	for (size_t i = 0; i < segments->count; i++) {
		*address = offset - segments->all[i].offset + segments->all[i].address;
		if (offset - segments->all[i].offset < segments->all[i].size)
			return true;
	}
	return false;
}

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
	errno = ENOEXEC;
	if (!fstat(place, &info) && S_ISREG(info.st_mode) && info.st_size) {
		char *link = xasprintf("/proc/self/fd/%d", place);

		fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		free(link);
	}
	close(place);
	return fd;
}

/* libelf makes room for every header at once, and a file with holes can claim billions. */
static bool has_few_headers(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} start;

	if (pread(fd, &start, sizeof(start), 0) != sizeof(start))
		return false;
	if (start.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return start.narrow.e_phnum != PN_XNUM &&
		       (start.narrow.e_shnum || !start.narrow.e_shoff);
	return start.wide.e_phnum != PN_XNUM && (start.wide.e_shnum || !start.wide.e_shoff);
}

/* The libraries read these whole, unasked. */
static bool has_small_tables(Elf *elf)
{
	u64 room = ELF_MAX_READ;
	GElf_Phdr segment;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_PROGBITS ||
		    header.sh_type == SHT_NOBITS)
			continue;
		if (__builtin_sub_overflow(room, header.sh_size, &room))
			return false;
	}
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type != PT_LOAD && __builtin_sub_overflow(room, segment.p_filesz, &room))
			return false;
	return true;
}

Elf *elf_read(int fd)
{
	elf_version(EV_CURRENT);

	Elf *elf = has_few_headers(fd) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;

	if (elf_kind(elf) == ELF_K_ELF && has_small_tables(elf))
		return elf;
	elf_end(elf);
	return NULL;
}

const char *elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names = 0;

	*header = (GElf_Shdr){};
	if (!gelf_getshdr(section, header) || elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (!strcmp(elf_section_name(elf, section, header), name))
			return section;
	return NULL;
}

Elf_Data *elf_section_bytes(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = elf_find_section(elf, name, header);
	Elf_Data *data = section && header->sh_size <= ELF_MAX_READ ? elf_rawdata(section, NULL) :
								      NULL;

	return data && data->d_buf ? data : NULL;
}

static bool has_crc(int fd, u32 wanted)
{
	u8 block[1 << 16];
	ssize_t size = 0;
	u64 at = 0;
	u32 crc = 0;

	for (; at <= ELF_MAX_READ && (size = pread(fd, block, sizeof(block), at)) > 0; at += size)
		crc = crc32_z(crc, block, size);
	return !size && crc == wanted;
}

static bool has_mark(int fd, const struct debug_mark *mark)
{
	Elf *elf = elf_read(fd);
	const void *id = NULL;
	bool right = false;

	if (elf && mark->build_id_size > 0)
		right = dwelf_elf_gnu_build_id(elf, &id) == mark->build_id_size &&
			!memcmp(id, mark->build_id, mark->build_id_size);
	else if (elf)
		right = has_crc(fd, mark->crc);
	elf_end(elf);
	return right;
}

/* libdw's own search knows only our root, and may ask a debuginfod server. This frees @path. */
static int open_marked(const struct elf_file *file, char *path, const struct debug_mark *mark)
{
	const int roots[] = { file->root, AT_FDCWD };
	int fd = -1;

	/* A debug link often names a file just like the program. */
	for (size_t i = 0; i < ARRAY_SIZE(roots) && fd < 0 && strcmp(path, file->path); i++) {
		fd = open_regular(roots[i], path);
		if (fd >= 0 && !has_mark(fd, mark)) {
			close(fd);
			fd = -1;
		}
	}
	free(path);
	return fd;
}

/* Returns NULL if there is no id, or none that a linker would make. */
static char *build_id_text(const struct debug_mark *mark)
{
	if (mark->build_id_size < 2 || mark->build_id_size > BUILD_ID_MAX)
		return NULL;

	char *hex = xmalloc(2 * mark->build_id_size + 1);

	for (ssize_t i = 0; i < mark->build_id_size; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const u8 *)mark->build_id)[i]);
	return hex;
}

static int open_by_build_id(const struct elf_file *file, const struct debug_mark *mark)
{
	char *hex = build_id_text(mark);
	int fd = -1;

	if (hex)
		fd = open_marked(file, xasprintf(DEBUG_DIR "/.build-id/%.2s/%s.debug", hex, hex + 2),
				 mark);
	free(hex);
	return fd;
}

static int open_by_link(const struct elf_file *file, struct debug_mark *mark)
{
	static const char *const places[][2] = { { "", "" }, { "", "/.debug" }, { DEBUG_DIR, "" } };
	const char *slash = strrchr(file->path, '/');
	GElf_Shdr header;
	int fd = -1;

	if (!slash || !elf_section_bytes(file->elf, ".gnu_debuglink", &header))
		return -1;

	const char *link = dwelf_elf_gnu_debuglink(file->elf, &mark->crc);

	for (size_t i = 0; link && i < ARRAY_SIZE(places) && fd < 0; i++)
		fd = open_marked(file, xasprintf("%s%.*s%s/%s", places[i][0],
						 (int)(slash - file->path), file->path,
						 places[i][1], link), mark);
	return fd;
}

int elf_open_debug_file(const struct elf_file *file, const void *build_id, size_t size,
			const char *path)
{
	struct debug_mark mark = { .build_id = build_id, .build_id_size = size };
	int fd = open_by_build_id(file, &mark);

	return fd >= 0 ? fd : open_marked(file, xstrdup(path), &mark);
}

static void read_segments(struct elf_file *file)
{
	struct segments *segments = &file->segments;
	GElf_Phdr segment;
	GElf_Ehdr header;

	/* A compiler's output has no addresses yet, so its offsets serve. */
	if (gelf_getehdr(file->elf, &header) && header.e_type == ET_REL) {
		segments->all[segments->count++] = (struct segment){ .size = ~0ULL };
		return;
	}
	for (int i = 0; segments->count < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			segments->all[segments->count++] =
				(struct segment){ segment.p_offset, segment.p_vaddr, segment.p_filesz };
}

bool elf_file_open(struct elf_file *file, int fd, int root, const char *path)
{
	struct debug_mark mark = {};

	*file = (struct elf_file){ fd, root, path, elf_read(fd), .debug_fd = -1 };
	if (!file->elf)
		return false;
	read_segments(file);
	mark.build_id_size = dwelf_elf_gnu_build_id(file->elf, &mark.build_id);
	file->build_id = build_id_text(&mark);
	file->debug_fd = open_by_build_id(file, &mark);
	if (file->debug_fd < 0)
		file->debug_fd = open_by_link(file, &mark);
	return true;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->debug_fd >= 0)
		close(file->debug_fd);
	free(file->build_id);
}

int elf_open_vdso(void)
{
	const Elf64_Ehdr *image = (void *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	/* The section headers end the image. */
	if (fd < 0 ||
	    write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) > 0)
		return fd;
	close(fd);
	return -1;
}
