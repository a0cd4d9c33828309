// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "elf/demangle.h"
#include "elf/functions.h"

typedef int demangler(const char *name, int options, demangle_callbackref put, void *data);

struct text {
	char bytes[STACK_MAX_NAME + 1];
	size_t length;
	jmp_buf full;
};

/* Drops what a compiler or linker appends, since that differs from build to build. */
static void cut_suffixes(char *name)
{
	static const char *const numbered[] = { ".isra.", ".constprop.", ".llvm.", ".lto_priv." };
	char *version = strchr(name + 1, '@');

	if (version && strcmp(version, PLT_SUFFIX))
		*version = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(numbered); i++) {
		char *suffix = strstr(name + 1, numbered[i]);

		if (suffix && isdigit((u8)suffix[strlen(numbered[i])]))
			*suffix = '\0';
	}
}

/* A short name can stand for terabytes of text, and a jump is the only way to stop that. */
static void put(const char *piece, size_t length, void *data)
{
	struct text *text = data;
	size_t room = STACK_MAX_NAME - text->length;

	memcpy(text->bytes + text->length, piece, length < room ? length : room);
	text->length += length < room ? length : room;
	text->bytes[text->length] = '\0';
	if (length > room)
		longjmp(text->full, 1);
}

static bool demangle(struct text *text, demangler *run, const char *name, int options)
{
	text->length = 0;
	if (setjmp(text->full))
		return true;
	return run(name, options, put, text) && text->length;
}

u32 add_demangled_frame(struct stacks *stacks, struct frame frame)
{
	struct text brief, whole;

	if (!frame.symbol || !*frame.symbol)
		return stacks_add_frame(stacks, frame);

	char *name = xstrndup(frame.symbol, STACK_MAX_NAME);

	cut_suffixes(name);

	bool is_stub = *name != '@' && strchr(name, '@');

	if (is_stub)
		*strchr(name, '@') = '\0';
	frame.symbol = name;
	/* Older Rust names are also valid C++ ones, with a hash that changes at each build. */
	if (demangle(&brief, rust_demangle_callback, name, DMGL_NO_OPTS)) {
		frame.symbol = brief.bytes;
	} else if (demangle(&brief, cplus_demangle_v3_callback, name, DMGL_NO_OPTS)) {
		frame.symbol = brief.bytes;
		if (demangle(&whole, cplus_demangle_v3_callback, name, DMGL_PARAMS | DMGL_RET_DROP) &&
		    !strncmp(whole.bytes, brief.bytes, brief.length))
			frame.parameters = whole.bytes + brief.length;
	}

	char *stub = is_stub ? xasprintf("%s" PLT_SUFFIX, frame.symbol) : NULL;

	frame.symbol = stub ?: frame.symbol;

	u32 number = stacks_add_frame(stacks, frame);

	free(stub);
	free(name);
	return number;
}
