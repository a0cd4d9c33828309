// SPDX-License-Identifier: GPL-2.0
/* Reads the table of functions that Go's runtime needs, and that stripping leaves in place. */
#include <string.h>

#include "elf/functions.h"

#define MAGIC_1_16	0xfffffffa
#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1

/*
 * The table has a list of functions by address. Each entry is two fields: where the function
 * starts, and where its record is. A record has that start again, and then its name's place.
 */
struct go_table {
	const u8 *bytes;
	size_t size;
	size_t field;	/* the bytes in one of those fields */
	u64 count;
	u64 text;	/* the address from which starts are counted */
	u64 names;
	u64 list;
};

/* Returns 0 outside the table. */
static u64 number_at(const struct go_table *go, u64 at, size_t width)
{
	u64 value = 0;

	if (at <= go->size && width <= go->size - at)
		memcpy(&value, go->bytes + at, width);
	return value;
}

static u64 start_of(const struct go_table *go, u64 function)
{
	return number_at(go, go->list + 2 * function * go->field, go->field);
}

static u64 record_of(const struct go_table *go, u64 function)
{
	return go->list + number_at(go, go->list + (2 * function + 1) * go->field, go->field);
}

static bool read_heading(struct go_table *go)
{
	u32 magic = number_at(go, 0, 4);
	size_t word = number_at(go, 7, 1);
	bool has_text = magic == MAGIC_1_18 || magic == MAGIC_1_20;

	if ((!has_text && magic != MAGIC_1_16) || number_at(go, 4, 2) || (word != 4 && word != 8))
		return false;
	go->field = has_text ? sizeof(u32) : word;
	go->count = number_at(go, 8, word);
	go->text = has_text ? number_at(go, 8 + 2 * word, word) : 0;
	go->names = number_at(go, 8 + (2 + has_text) * word, word);
	go->list = number_at(go, 8 + (6 + has_text) * word, word);
	return go->count && go->names < go->size && go->list < go->size &&
	       go->count < (go->size - go->list) / (2 * go->field);
}

/* A linker may leave the address to the loader. If Go's code is all the code, it is known. */
static bool find_text(struct go_table *go, Elf *elf)
{
	GElf_Shdr text;

	if (go->text || number_at(go, 0, 4) == MAGIC_1_16)
		return true;
	if (!elf_find_section(elf, ".text", &text) || text.sh_size - start_of(go, go->count) > 64)
		return false;
	go->text = text.sh_addr;
	return true;
}

static void add_function(struct symtab *table, const struct elf_file *file,
			 const struct go_table *go, u64 function)
{
	u64 record = record_of(go, function);
	u64 name = go->names + number_at(go, record + go->field, sizeof(u32));
	u64 start = start_of(go, function);
	u64 end = start_of(go, function + 1);
	u64 offset = 0;

	if (start < end && number_at(go, record, go->field) == start && name < go->size &&
	    memchr(go->bytes + name, 0, go->size - name) &&
	    segments_offset(&file->segments, go->text + start, &offset))
		symtab_add(table, (const char *)go->bytes + name, offset, offset + end - start,
			   SYMBOL_LOCAL);
}

static bool add_section(struct symtab *table, const struct elf_file *file, const char *section)
{
	GElf_Shdr header;
	Elf_Data *data = elf_section_bytes(file->elf, section, &header);

	for (size_t at = 0; data && at < data->d_size; at += sizeof(u32)) {
		struct go_table go = { .bytes = (u8 *)data->d_buf + at, .size = data->d_size - at };

		if (!read_heading(&go) || !find_text(&go, file->elf))
			continue;
		for (u64 i = 0; i < go.count; i++)
			add_function(table, file, &go, i);
		return true;
	}
	return false;
}

void go_add_functions(struct symtab *table, const struct elf_file *file)
{
	GElf_Shdr header;

	if (add_section(table, file, ".gopclntab") ||
	    add_section(table, file, ".data.rel.ro.gopclntab"))
		return;
	/* The system's linker, which cgo uses, merges that last section into its like. */
	if (elf_find_section(file->elf, ".go.buildinfo", &header))
		add_section(table, file, ".data.rel.ro");
}
