// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "profile/stacks.h"

struct frame_key {
	u32 object;
	u32 symbol;
	u64 offset;
};

static const char *file_name(const char *object)
{
	const char *slash = strrchr(object, '/');

	return slash ? slash + 1 : object;
}

static u32 add_name(struct stacks *stacks, const char *name, size_t length)
{
	char *part = xstrndup(name, length);
	char *safe = text_safe(part);
	u32 number = intern_add_text(&stacks->names, safe);

	free(safe);
	free(part);
	return number;
}

static u32 add_object(struct stacks *stacks, const char *object)
{
	if (!stacks->portable)
		return add_name(stacks, object, strlen(object));

	const char *name = file_name(object);
	const char *version = strstr(name, ".so.");

	return add_name(stacks, name, version ? version - name + strlen(".so") : strlen(name));
}

u32 stacks_add_frame(struct stacks *stacks, struct frame frame)
{
	struct frame_key key = { .offset = *frame.symbol || stacks->portable ? 0 : frame.offset };

	key.object = add_object(stacks, frame.object);
	key.symbol = add_name(stacks, frame.symbol, strlen(frame.symbol));
	return intern_add(&stacks->frames, &key, sizeof(key));
}

u32 stacks_add(struct stacks *stacks, struct stack stack)
{
	return intern_add(&stacks->chains, stack.frames, stack.depth * sizeof(*stack.frames));
}

struct frame stacks_frame(const struct stacks *stacks, u32 number)
{
	const struct frame_key *key = intern_key(&stacks->frames, number);

	return (struct frame){
		.object = intern_key(&stacks->names, key->object),
		.symbol = intern_key(&stacks->names, key->symbol),
		.offset = key->offset,
	};
}

struct stack stacks_get(const struct stacks *stacks, u32 number)
{
	return (struct stack){
		.frames = intern_key(&stacks->chains, number),
		.depth = intern_size(&stacks->chains, number) / sizeof(u32),
	};
}

void stacks_free(struct stacks *stacks)
{
	intern_free(&stacks->names);
	intern_free(&stacks->frames);
	intern_free(&stacks->chains);
}

bool frame_in_kernel(struct frame frame)
{
	return !strncmp(frame.object, "[kernel", strlen("[kernel"));
}

char *frame_name(struct frame frame)
{
	if (*frame.symbol)
		return xstrdup(frame.symbol);
	if (!frame.offset)
		return xstrdup(file_name(frame.object));
	return xasprintf("%s+%#llx", file_name(frame.object), frame.offset);
}

char *frame_label(struct frame frame)
{
	if (!*frame.symbol)
		return frame_name(frame);
	return xasprintf("%s %s", frame.symbol, file_name(frame.object));
}
