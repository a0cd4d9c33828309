// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>
#include <elfutils/libdwfl.h>

#include "elf/cfi.h"
#include "elf/functions.h"

struct symbol_reader {
	struct symtab *table;
	const struct elf_file *file;
	Dwfl_Module *module;
	Dwarf_Addr bias;
	/* The string table of the last name, and how much of it holds whole strings. */
	const char *strings;
	size_t strings_size;
};

/* libdw would map the file, so it gets a handle that reads. */
static int give_file(Dwfl_Module *module, void **fd, const char *name, Dwarf_Addr base,
		     char **path, Elf **elf)
{
	*elf = elf_read(*(int *)*fd);
	return -1;
}

static int give_no_debug_file(Dwfl_Module *module, void **fd, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

/* libdw asks this of a compiler's output, whose sections have no addresses yet. */
static int place_section(Dwfl_Module *module, void **fd, const char *name, Dwarf_Addr base,
			 const char *section, GElf_Word index, const GElf_Shdr *header,
			 Dwarf_Addr *address)
{
	*address = header->sh_offset;
	return 0;
}

/* Returns how much code follows @address in its section. */
static u64 room_in_section(Elf *elf, GElf_Word index, u64 address)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, index), &header) || !(header.sh_flags & SHF_EXECINSTR) ||
	    address - header.sh_addr >= header.sh_size)
		return 0;
	return header.sh_addr + header.sh_size - address;
}

/* Returns the least size that the dynamic segment gives for its string table. */
static size_t dynamic_strings_size(Elf *elf)
{
	size_t size = SIZE_MAX;
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_DYNAMIC)
			continue;

		Elf_Data *data = elf_getdata_rawchunk(elf, segment.p_offset, segment.p_filesz, ELF_T_DYN);

		for (int j = 0; gelf_getdyn(data, j, &entry); j++)
			if (entry.d_tag == DT_STRSZ && entry.d_un.d_val < size)
				size = entry.d_un.d_val;
	}
	return size == SIZE_MAX ? 0 : size;
}

static size_t strings_size(Elf *elf, const char *strings)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		bool is_strings = gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB;
		Elf_Data *data = is_strings ? elf_getdata(section, NULL) : NULL;

		if (data && data->d_buf == strings)
			return data->d_size;
	}
	return dynamic_strings_size(elf);
}

/* libdw makes sure that a name begins in its table, but not that it ends there. */
static bool is_whole(struct symbol_reader *reader, Elf *elf, const char *name, const GElf_Sym *sym)
{
	const char *strings = name - sym->st_name;

	if (strings != reader->strings) {
		const char *last = memrchr(strings, 0, strings_size(elf, strings));

		reader->strings = strings;
		reader->strings_size = last ? last - strings : 0;
	}
	return sym->st_name < reader->strings_size;
}

static void add_symbol(struct symbol_reader *reader, int number)
{
	GElf_Addr address = 0;
	GElf_Word section = 0;
	GElf_Sym sym = {};
	Elf *elf = NULL;
	u64 start = 0;
	const char *name = dwfl_module_getsym_info(reader->module, number, &sym, &address, &section,
						   &elf, NULL);
	int type = GELF_ST_TYPE(sym.st_info);

	address -= reader->bias;
	if (!name || !is_whole(reader, elf, name, &sym) || !*name || section == SHN_UNDEF ||
	    !segments_offset(&reader->file->segments, address, &start))
		return;
	/* Assembly often gives no type. Arm marks code and data with symbols such as "$x". */
	if (type != STT_FUNC && type != STT_GNU_IFUNC && (type != STT_NOTYPE || *name == '$'))
		return;

	u64 size = sym.st_size ?: room_in_section(elf, section, address);
	int binding = GELF_ST_BIND(sym.st_info);
	enum symbol_kind kind = binding == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL;

	if (size)
		symtab_add(reader->table, name, start, start + size,
			   sym.st_size ? kind : SYMBOL_UNSIZED)->is_weak = binding == STB_WEAK;
}

/* libdw also finds the table of a file that has no sections, and a compressed one. */
static void add_symbols(struct symtab *table, const struct elf_file *file, int fd)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = give_file,
		.find_debuginfo = give_no_debug_file,
		.section_address = place_section,
	};
	Dwfl *dwfl = xcheck(dwfl_begin(&callbacks));
	Dwfl_Module *module = xcheck(dwfl_report_module(dwfl, "", 0, 1));
	struct symbol_reader reader = { .table = table, .file = file, .module = module };
	void **user_data = NULL;

	dwfl_report_end(dwfl, NULL, NULL);
	dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = &fd;

	int count = dwfl_module_getelf(module, &reader.bias) ? dwfl_module_getsymtab(module) : 0;

	for (int i = 1; i < count; i++)
		add_symbol(&reader, i);
	dwfl_end(dwfl);
}

void read_functions(struct symtab *table, const struct elf_file *file)
{
	GElf_Shdr header;

	if (file->debug_fd >= 0)
		add_symbols(table, file, file->debug_fd);
	if (!table->count)
		add_symbols(table, file, file->fd);
	if (file->debug_fd < 0 && !elf_find_section(file->elf, ".symtab", &header))
		go_add_functions(table, file);
	cfi_add_bounds(table, file);
	symtab_sort(table);
	plt_add_stubs(table, file);
	symtab_sort(table);
}
