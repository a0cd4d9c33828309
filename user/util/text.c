// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/text.h"
#include "util/util.h"

static bool is_continuation(u8 byte)
{
	return (byte & 0xc0) == 0x80;
}

static bool is_printable(u32 code)
{
	static const u32 hidden[][2] = {
		{ 0x80, 0x9f },		/* C1 controls */
		{ 0x2028, 0x202e },	/* line separators, direction overrides */
		{ 0x2066, 0x2069 },	/* direction isolates */
		{ 0xd800, 0xdfff },	/* surrogates */
		{ 0xfffe, 0xffff },	/* not characters, and refused by XML */
	};

	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		if (code >= hidden[i][0] && code <= hidden[i][1])
			return false;
	return code <= 0x10ffff;
}

/* The bytes of the printable character at @text, or 0 if there is none. */
static size_t printable_bytes(const u8 *text)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };

	if (*text < 0xc0 || *text >= 0xf8)
		return *text >= ' ' && *text <= '~';

	size_t length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
	u32 code = *text & (0x7f >> length);

	for (size_t i = 1; i < length; i++) {
		if (!is_continuation(text[i]))
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= least[length] && is_printable(code) ? length : 0;
}

char *text_safe_copy(char *to, const char *name)
{
	static const char hex[] = "0123456789abcdef";
	const u8 *from = (const u8 *)name;

	while (*from) {
		size_t length = printable_bytes(from);

		if (!length) {
			to = stpcpy(to, "\\x");
			*to++ = hex[*from >> 4];
			*to++ = hex[*from++ & 0xf];
		}
		while (length--)
			*to++ = *from++;
	}
	*to = '\0';
	return to;
}

char *text_safe(const char *name)
{
	size_t plain = 0;

	/* Nearly every name is printable ASCII, which needs no room to grow. */
	while (name[plain] >= ' ' && name[plain] <= '~')
		plain++;
	if (!name[plain])
		return xstrdup(name);

	char *safe = xmalloc(TEXT_SAFE_SIZE(strlen(name)));
	size_t length = text_safe_copy(safe, name) - safe;

	return xreallocarray(safe, length + 1, 1);
}

size_t text_length(const char *safe)
{
	size_t length = 0;

	for (; *safe; safe++)
		length += !is_continuation(*safe);
	return length;
}
