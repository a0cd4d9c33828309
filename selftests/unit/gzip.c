// SPDX-License-Identifier: GPL-2.0
/* Which requests get a compressed page, and that it comes back whole. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <cmocka.h>
#include <zlib.h>

#include "cmd/serve/gzip.h"

static bool accepts(const char *header)
{
	return gzip_is_accepted(gzip_read_header(GZIP_UNSAID, header));
}

static void gzip_is_sent_only_to_those_who_take_it(void **state)
{
	static const char *const yes[] = {
		"gzip", "GZip", "x-gzip", "*", "br,gzip", "deflate , \tgzip ; q=0.001 , br",
		"gzip;q=1.0", "*;q=0, gzip", "br;q=0,gzip", ",,gzip,",
	};
	static const char *const no[] = {
		"", " ", ";", "identity", "br, zstd", "gzipped", "notgzip", "gzip;q=0",
		"gzip; Q=0.000", "gzip;q=", "*;q=0", "*, gzip;q=0", "gzip;q=0, *", "br;gzip",
	};

	for (size_t i = 0; i < ARRAY_SIZE(yes); i++)
		if (!accepts(yes[i]))
			fail_msg("'%s' is refused", yes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(no); i++)
		if (accepts(no[i]))
			fail_msg("'%s' is accepted", no[i]);
}

static void headers_add_up(void **state)
{
	enum gzip_acceptance accepted = gzip_read_header(GZIP_UNSAID, "gzip");
	enum gzip_acceptance refused = gzip_read_header(GZIP_UNSAID, "gzip;q=0");

	assert_true(gzip_is_accepted(gzip_read_header(accepted, "br")));
	assert_false(gzip_is_accepted(gzip_read_header(refused, "*")));
}

/* Bytes that do not shrink fill zlib's output before it has taken all of its input. */
static void any_length_comes_back(void **state)
{
	static const size_t lengths[] = { 0, 1, 65536, 65537, 300000 };
	static char text[300000], back[sizeof(text)];
	u64 noise = 1;

	for (size_t i = 0; i < sizeof(text); i++) {
		noise = noise * 6364136223846793005ULL + 1;
		text[i] = noise >> 56;
	}
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		size_t size = 0;
		void *packed = gzip_compress(text, lengths[i], &size);
		z_stream stream = { .next_in = packed, .avail_in = size,
				    .next_out = (Bytef *)back, .avail_out = sizeof(back) };

		assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
		assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
		assert_int_equal(stream.total_out, lengths[i]);
		assert_memory_equal(back, text, lengths[i]);
		inflateEnd(&stream);
		free(packed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gzip_is_sent_only_to_those_who_take_it),
		cmocka_unit_test(headers_add_up),
		cmocka_unit_test(any_length_comes_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
