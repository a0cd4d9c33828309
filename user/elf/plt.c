// SPDX-License-Identifier: GPL-2.0
/*
 * Names the stubs through which a program calls its libraries.
 *
 * A stub jumps through a slot, and a relocation says which function the slot is for. Linkers
 * lay stubs out in many ways, so each one's code is read to find its slot.
 */
#include <stdlib.h>
#include <string.h>

#include "elf/functions.h"

#define STUB_SIZE	16

struct stub {
	u64 slot;
	u64 start;	/* in the file */
	u64 size;
	char *name;
};

struct stubs {
	struct stub *all;
	size_t count;
};

/* A stub is "jmp *slot(%rip)", perhaps after "endbr64" and a "bnd" prefix. */
static u64 x86_slot(const u8 *code, size_t size, u64 address)
{
	size_t at = size >= 4 && !memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 4 : 0;
	__s32 distance = 0;

	at += at < size && code[at] == 0xf2;
	if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
		return 0;
	memcpy(&distance, code + at + 2, sizeof(distance));
	return address + at + 6 + distance;
}

/* A stub is "adrp x16, page" and then "ldr x17, [x16, offset]". */
static u64 arm64_slot(const u8 *code, size_t size, u64 address)
{
	u32 words[2];

	if (size < sizeof(words))
		return 0;
	memcpy(words, code, sizeof(words));
	if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
		return 0;

	u64 pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3);
	u64 signed_pages = (pages ^ 1 << 20) - (1 << 20);

	return (address & ~0xfffULL) + (signed_pages << 12) + (words[1] >> 10 & 0xfff) * 8;
}

static void list_stubs(struct stubs *stubs, Elf *elf, const char *section)
{
	GElf_Ehdr file;
	GElf_Shdr header;
	Elf_Data *data = elf_section_bytes(elf, section, &header);

	if (!data || !gelf_getehdr(elf, &file))
		return;

	bool is_x86 = file.e_machine == EM_X86_64;
	size_t size = is_x86 && header.sh_entsize == 8 ? 8 : STUB_SIZE;

	for (size_t at = 0; at < data->d_size; at += is_x86 ? size : sizeof(u32)) {
		u64 slot = (is_x86 ? x86_slot : arm64_slot)((u8 *)data->d_buf + at, data->d_size - at,
							    header.sh_addr + at);

		if (slot)
			*APPEND(stubs->all, stubs->count) =
				(struct stub){ slot, header.sh_offset + at, size, NULL };
	}
}

static int by_slot(const void *a, const void *b)
{
	return COMPARE(((const struct stub *)a)->slot, ((const struct stub *)b)->slot);
}

static const char *target_name(const struct symtab *table, const struct elf_file *file,
			       const GElf_Shdr *section, const GElf_Rela *relocation)
{
	Elf_Scn *symbols = elf_getscn(file->elf, section->sh_link);
	GElf_Shdr header;
	GElf_Sym sym;
	u64 offset = 0;

	/* A function that is chosen at run time takes the name of its resolver. */
	if (!GELF_R_SYM(relocation->r_info)) {
		const struct symbol *chooser = NULL;

		if (segments_offset(&file->segments, relocation->r_addend, &offset))
			chooser = symtab_find(table, offset);
		return chooser ? symtab_name(table, chooser) : NULL;
	}
	if (!gelf_getshdr(symbols, &header) || header.sh_type != SHT_DYNSYM ||
	    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation->r_info), &sym))
		return NULL;
	return elf_strptr(file->elf, header.sh_link, sym.st_name);
}

static void name_stubs(struct stubs *stubs, const struct symtab *table,
		       const struct elf_file *file, const char *section)
{
	GElf_Shdr header;
	Elf_Scn *found = elf_find_section(file->elf, section, &header);
	Elf_Data *data = found && header.sh_type == SHT_RELA ? elf_getdata(found, NULL) : NULL;
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		struct stub *stub = bsearch(&(struct stub){ .slot = relocation.r_offset }, stubs->all,
					    stubs->count, sizeof(*stub), by_slot);
		const char *name = stub ? target_name(table, file, &header, &relocation) : NULL;

		if (name && *name && !stub->name)
			stub->name = xasprintf("%.*s" PLT_SUFFIX, (int)strcspn(name, "@"), name);
	}
}

void plt_add_stubs(struct symtab *table, const struct elf_file *file)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct stubs stubs = {};

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		list_stubs(&stubs, file->elf, sections[i]);
	if (!stubs.count)
		return;
	qsort(stubs.all, stubs.count, sizeof(*stubs.all), by_slot);
	name_stubs(&stubs, table, file, ".rela.plt");
	name_stubs(&stubs, table, file, ".rela.dyn");
	for (const struct stub *stub = stubs.all; stub < stubs.all + stubs.count; stub++) {
		if (stub->name)
			symtab_add(table, stub->name, stub->start, stub->start + stub->size,
				   SYMBOL_LOCAL);
		free(stub->name);
	}
	free(stubs.all);
}
