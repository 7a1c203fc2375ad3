/*
 * tokenizer.c
 *		Every SIMD level must index any bytes as the scalar one does.
 */
#include "fuzz.h"

#include "../compare_simd.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *buffer;
	Span text;

	if (size < 2)
		return 0;

	/* Just the padding that the rule promises, filled with mischief. */
	text.len = (int) size - 2;
	buffer = malloc(text.len + 2 * TEXT_PADDING);
	memset(buffer, data[1], text.len + 2 * TEXT_PADDING);
	text.data = memcpy(buffer + TEXT_PADDING, data + 2, text.len);

	for (int simd = 0; simd < NUM_SIMD_LEVELS; simd++)
	{
		if (simd_level_is_supported((SimdLevel) simd) &&
			!simd_level_agrees((SimdLevel) simd,
							   &test_dialects[data[0] % NUM_TEST_DIALECTS],
							   text, 1 + data[0] / NUM_TEST_DIALECTS * 3))
			abort();
	}
	free(buffer);
	return 0;
}
