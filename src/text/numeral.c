/*
 * numeral.c
 *		The syntax of numbers, in every spelling that we read.
 */
#include "text/cursor.h"
#include "text/numeral.h"

static bool
take_exponent(Span *text, int *exponent)
{
	bool negative = cursor_take_any(text, "+-") == '-';
	Span digits = cursor_take_digits(text);
	int value = 0;

	for (int i = 0; i < digits.len && value < NUMERAL_MAX_EXPONENT; i++)
		value = value * 10 + (digits.data[i] - '0');
	if (value > NUMERAL_MAX_EXPONENT)
		value = NUMERAL_MAX_EXPONENT;
	*exponent = negative ? -value : value;
	return digits.len > 0;
}

bool
numeral_parse(Span text, Numeral *numeral)
{
	numeral->negative = cursor_take_any(&text, "+-") == '-';
	numeral->whole = cursor_take_digits(&text);
	numeral->fraction = cursor_take_any(&text, ".") ?
							cursor_take_digits(&text) :
							span_make(text.data, 0);
	numeral->exponent = 0;
	numeral->has_exponent = cursor_take_any(&text, "eE") != '\0';
	if (numeral->has_exponent && !take_exponent(&text, &numeral->exponent))
		return false;
	return text.len == 0 && numeral->whole.len + numeral->fraction.len > 0;
}

bool
numeral_whole(const Numeral *numeral, int64_t max, int64_t *result)
{
	uint64_t limit = (uint64_t) max + numeral->negative;
	uint64_t value = 0;

	for (int i = 0; i < numeral->whole.len; i++)
	{
		if (value > UINT64_MAX / 10 - 1)
			return false;
		value = value * 10 + (numeral->whole.data[i] - '0');
	}
	*result = (int64_t) (numeral->negative ? 0 - value : value);
	return value <= limit;
}

bool
numeral_fraction_is_zero(const Numeral *numeral)
{
	Span rest = numeral->fraction;

	(void) cursor_skip(&rest, "0");
	return rest.len == 0;
}

bool
numeral_may_be_grouped(const Numeral *numeral)
{
	return numeral->fraction.len == 3 && numeral->whole.len >= 1 &&
		   numeral->whole.len <= 3 && numeral->whole.data[0] != '0';
}

/*
 * Returns the digit at an index that ignores the point, or '0' past the end.
 */
static char
digit_at(const Numeral *numeral, int index)
{
	if (index < numeral->whole.len)
		return numeral->whole.data[index];
	index -= numeral->whole.len;
	return (char) (index < numeral->fraction.len ?
					   numeral->fraction.data[index] :
					   '0');
}

bool
numeral_fits(const Numeral *numeral, int precision, int scale)
{
	int count = numeral->whole.len + numeral->fraction.len;
	int first = 0;
	int before_point;

	while (first < count && digit_at(numeral, first) == '0')
		first++;
	if (first == count)
		return true;

	before_point = numeral->whole.len - first + numeral->exponent;
	if (before_point != precision - scale)
		return before_point < precision - scale;

	/* It fills the type, so rounding must not carry out of the first digit. */
	for (int i = 0; i < precision; i++)
		if (digit_at(numeral, first + i) != '9')
			return true;
	return digit_at(numeral, first + precision) < '5';
}

/* Programs that group digits with a space mostly use a non-breaking one. */
static bool
take_thousands(Span *text, Span thousands)
{
	if (cursor_take_prefix(text, thousands))
		return true;
	return span_equal(thousands, span_from_string(" ")) &&
		   (cursor_take_prefix(text, span_from_string("\xC2\xA0")) ||
			cursor_take_prefix(text, span_from_string("\xE2\x80\xAF")));
}

static char *
append(char *out, Span text)
{
	memcpy(out, text.data, text.len);
	return out + text.len;
}

Span
numeral_delocalize(Span text, Span decimal, Span thousands, char *out)
{
	const Span misplaced = {NULL, 0};
	char *end = out;
	Span group;
	bool first = true;

	if (cursor_take_prefix(&text, span_from_string(MINUS_SIGN)))
		*end++ = '-';
	else if (cursor_peek(text) == '-' || cursor_peek(text) == '+')
		end = append(end, cursor_take(&text, 1));

	/* The last group has three digits; in India, those before it have two. */
	group = cursor_take_digits(&text);
	for (; take_thousands(&text, thousands); first = false)
	{
		if (group.len > 3 || group.len < (first ? 1 : 2) ||
			(first && group.data[0] == '0'))
			return misplaced;
		end = append(end, group);
		group = cursor_take_digits(&text);
	}
	if (!first && group.len != 3)
		return misplaced;
	end = append(end, group);

	if (cursor_take_prefix(&text, decimal))
		*end++ = '.';
	else if (cursor_peek(text) == '.')
		return misplaced;
	end = append(end, text);
	return span_make(out, (int) (end - out));
}

/* Take a last byte off the text, together with any spaces before it. */
static bool
take_suffix(Span *text, char byte)
{
	if (text->len == 0 || text->data[text->len - 1] != byte)
		return false;
	*text = span_trim(span_make(text->data, text->len - 1));
	return true;
}

Span
numeral_from_accounting(Span text, char *out)
{
	Span rest = text;
	bool percent = take_suffix(&rest, '%');
	bool negative;
	char *end = out;

	if (cursor_take_any(&rest, "("))
	{
		negative = take_suffix(&rest, ')');
		if (!negative)
			return text;
	}
	else
		negative = take_suffix(&rest, '-');
	percent = percent || take_suffix(&rest, '%');
	if (!negative && !percent)
		return text;

	if (negative)
		*end++ = '-';
	end = append(end, rest);
	if (percent)
		end = append(end, span_from_string("e-2"));
	return span_make(out, (int) (end - out));
}

/* Unlike C, Java requires a hexadecimal float to have an exponent. */
static bool
is_hex_float(Span text)
{
	bool has_digits;
	int exponent;

	if (!cursor_take_word(&text, "0x"))
		return false;
	has_digits = cursor_skip(&text, HEX_DIGITS);
	if (cursor_take_any(&text, ".") && cursor_skip(&text, HEX_DIGITS))
		has_digits = true;
	return has_digits && cursor_take_any(&text, "pP") &&
		   take_exponent(&text, &exponent) && text.len == 0;
}

Span
numeral_java_float(Span text)
{
	Span magnitude;
	Numeral numeral;

	text = magnitude = span_trim_as_java(text);
	(void) cursor_take_any(&magnitude, "+-");
	if (span_equal(magnitude, span_from_string("NaN")))
		return magnitude;
	if (span_equal(magnitude, span_from_string("Infinity")))
		return text;

	if (magnitude.len > 0)
	{
		char suffix = char_to_lower(text.data[text.len - 1]);

		if (suffix == 'f' || suffix == 'd')
		{
			text.len--;
			magnitude.len--;
		}
	}
	if (numeral_parse(text, &numeral) || is_hex_float(magnitude))
		return text;
	return span_make(NULL, 0);
}
