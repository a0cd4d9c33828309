// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwfl.h>

#include "symbols/cfi.h"
#include "symbols/functions.h"
#include "symbols/go.h"
#include "symbols/plt.h"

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

static void add_symbol(struct symtab *table, const struct elf_file *file, Dwfl_Module *module,
		       int number, Dwarf_Addr bias)
{
	GElf_Addr address = 0;
	GElf_Word section = 0;
	GElf_Sym sym = {};
	Elf *elf = NULL;
	u64 start = 0;
	const char *name = dwfl_module_getsym_info(module, number, &sym, &address, &section, &elf,
						   NULL);
	int type = GELF_ST_TYPE(sym.st_info);

	if (!name || !*name || section == SHN_UNDEF ||
	    !segments_offset(&file->segments, address - bias, &start))
		return;
	/* Assembly often gives no type. Arm marks code and data with symbols such as "$x". */
	if (type != STT_FUNC && type != STT_GNU_IFUNC && (type != STT_NOTYPE || *name == '$'))
		return;

	u64 size = sym.st_size ?: room_in_section(elf, section, address - bias);
	int binding = GELF_ST_BIND(sym.st_info);
	enum symbol_kind kind = binding == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL;

	if (size)
		symtab_add(table, name, start, start + size,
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
	void **user_data = NULL;
	Dwarf_Addr bias = 0;

	dwfl_report_end(dwfl, NULL, NULL);
	dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = &fd;

	int count = dwfl_module_getelf(module, &bias) ? dwfl_module_getsymtab(module) : 0;

	for (int i = 1; i < count; i++)
		add_symbol(table, file, module, i, bias);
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
