/*
 * tokenizer.c
 *		Finds where the records and fields of delimited text end.
 *
 * A state machine defines every dialect, and the scalar tokenizer feeds it
 * every byte.  The SIMD tokenizers first try to compute the same result for 64
 * bytes at a time, from bit masks.  Where that is not possible, they feed the
 * machine only the bytes that can matter.  The algorithm is written once, in
 * terms of BlockOps, and is inlined into one function for each SIMD level.
 */
#include "text/simd.h"
#include "text/tokenizer.h"

typedef struct StateMachine
{
	const Dialect *dialect;
	Span text;
	FieldIndex index; /* a copy, which the compiler can keep in registers */
	int resume; /* bytes before this were escaped, or part of a delimiter */
	bool in_quotes;
	bool in_comment;
} StateMachine;

static ALWAYS_INLINE bool
index_is_full(const FieldIndex *index)
{
	return index->nrecords >= index->max_records ||
		   index->nmarks >= index->max_marks;
}

static ALWAYS_INLINE bool
text_has_at(Span text, int at, Span wanted)
{
	if (wanted.len > text.len - at)
		return false;
	for (int i = 0; i < wanted.len; i++)
	{
		if (text.data[at + i] != wanted.data[i])
			return false;
	}
	return true;
}

static ALWAYS_INLINE bool
is_crlf(Span text, int at)
{
	return text_has_at(text, at, span_make("\r\n", 2));
}

static ALWAYS_INLINE void
machine_start_line(StateMachine *machine, int at)
{
	Span comment = machine->dialect->comment;

	machine->in_quotes = false;
	machine->in_comment =
		comment.len > 0 && text_has_at(machine->text, at, comment);
}

static ALWAYS_INLINE void
machine_line_end(StateMachine *machine, int at)
{
	const char *byte = machine->text.data + at;
	FieldIndex *index = &machine->index;

	if (machine->in_quotes)
	{
		index->flags |= SAW_QUOTED_LINE_END;
		if (machine->dialect->quoting == QUOTING_CSV)
			return;
	}
	if (*byte == '\r')
		index->flags |= SAW_CR;
	if (*byte == '\r' || at == 0 || byte[-1] != '\r')
		index->ends[index->nrecords++] = index->nmarks;
	index->marks[index->nmarks++] = at;
	machine_start_line(machine, at + 1);
}

/* Does an escape character just before "at" make the byte there literal? */
static ALWAYS_INLINE bool
machine_escapes(const StateMachine *machine, int at)
{
	const Dialect *dialect = machine->dialect;
	char next = machine->text.data[at];

	if (dialect->quoting == QUOTING_NONE)
		return dialect->escaped_line_ends || !is_line_end(next);
	if (next == dialect->quote || next == dialect->escape)
		return machine->in_quotes || dialect->quoting == QUOTING_OPENCSV;
	return dialect->quoting == QUOTING_OPENCSV &&
		   text_has_at(machine->text, at, dialect->delimiter);
}

/* Might the quote at "at" neither start nor end a field, nor be doubled? */
static ALWAYS_INLINE bool
machine_sees_stray_quote(const StateMachine *machine, int at)
{
	const Dialect *dialect = machine->dialect;
	Span text = machine->text;
	int beside = machine->in_quotes ? at + 1 : at - 1;

	if (dialect->quoting != QUOTING_CSV)
		return true;
	if (beside < 0 || beside >= text.len || is_line_end(text.data[beside]) ||
		text.data[beside] == dialect->quote)
		return false;
	return machine->in_quotes ?
			   !text_has_at(text, beside, dialect->delimiter) :
			   at != machine->resume;
}

static ALWAYS_INLINE void
machine_step(StateMachine *machine, int at)
{
	const Dialect *dialect = machine->dialect;
	FieldIndex *index = &machine->index;
	char byte = machine->text.data[at];

	if (at < machine->resume)
		return;

	if (byte == '\r' && dialect->escaped_line_ends &&
		!is_crlf(machine->text, at))
		return;

	if (is_line_end(byte))
		machine_line_end(machine, at);
	else if (!machine->in_quotes &&
			 text_has_at(machine->text, at, dialect->delimiter))
	{
		index->marks[index->nmarks++] = at;
		machine->resume = at + dialect->delimiter.len;
	}
	else if (machine->in_comment)
		return;
	else if (dialect->has_escape && byte == dialect->escape)
	{
		index->flags |= SAW_ESCAPE;
		if (at + 1 < machine->text.len && machine_escapes(machine, at + 1))
			machine->resume = at + 2 + is_crlf(machine->text, at + 1);
	}
	else if (dialect->quoting != QUOTING_NONE && byte == dialect->quote)
	{
		index->flags |= SAW_QUOTE | SAW_DOUBLED_QUOTE;
		if (machine_sees_stray_quote(machine, at))
			index->flags |= SAW_STRAY_QUOTE;
		machine->in_quotes = !machine->in_quotes;
	}
}

static ALWAYS_INLINE void
machine_init(StateMachine *machine, const Dialect *dialect, Span text,
			 const FieldIndex *index)
{
	*machine =
		(StateMachine){.dialect = dialect, .text = text, .index = *index};
	machine_start_line(machine, 0);
}

static void
tokenize_scalar(const Dialect *dialect, Span text, FieldIndex *index)
{
	StateMachine machine;

	machine_init(&machine, dialect, text, index);
	for (int at = 0; at < text.len; at++)
	{
		if (at % BLOCK_SIZE == 0 && index_is_full(&machine.index))
			break;
		if ((signed char) text.data[at] <= 0)
			machine.index.flags |= SAW_NON_ASCII;
		machine_step(&machine, at);
	}
	*index = machine.index;
}

/* This is ops.non_ascii() for a block in which the text may end. */
static ALWAYS_INLINE uint64_t
non_ascii_in(BlockOps ops, Span text, int base)
{
	uint64_t any = 0;

	if (text.len - base >= BLOCK_SIZE)
		return ops.non_ascii(text.data + base);
	for (int at = base; at < text.len; at++)
		any |= (signed char) text.data[at] <= 0;
	return any;
}

/* Run the state machine on just the bytes that can change its state. */
static ALWAYS_INLINE void
tokenize_candidates(BlockOps ops, const Dialect *dialect, Span text,
					FieldIndex *index)
{
	Dialect local = *dialect;
	uint64_t non_ascii = 0;
	StateMachine machine;

	machine_init(&machine, &local, text, index);
	for (int base = 0; base < text.len && !index_is_full(&machine.index);
		 base += BLOCK_SIZE)
	{
		const char *block = text.data + base;
		uint64_t extent = block_extent(text, base);
		uint64_t candidates = ops.equal(block, local.delimiter.data[0]) |
							  ops.equal(block, '\n') | ops.equal(block, '\r');

		if (local.quoting != QUOTING_NONE)
			candidates |= ops.equal(block, local.quote);
		if (local.has_escape)
			candidates |= ops.equal(block, local.escape);
		non_ascii |= non_ascii_in(ops, text, base);

		for (candidates &= extent; candidates; candidates &= candidates - 1)
			machine_step(&machine, base + __builtin_ctzll(candidates));
	}
	*index = machine.index;
	if (non_ascii)
		index->flags |= SAW_NON_ASCII;
}

/* The mask-based tokenizer carries this state from block to block. */
typedef struct MaskPass
{
	int64_t base;
	int64_t nmarks;
	int64_t nrecords;
	uint64_t in_quotes; /* all ones or none */

	/* These are the carries of following(). */
	uint64_t after_cr;
	uint64_t after_quote;
	uint64_t after_bare;
	uint64_t after_escape;

	/* Each of these becomes nonzero once such a byte has been seen. */
	uint64_t any_cr;
	uint64_t any_lone_cr;
	uint64_t any_non_ascii;
	uint64_t any_quote;
	uint64_t any_doubled;
	uint64_t any_stray;
	uint64_t any_line_end;
	uint64_t any_escape;
	uint64_t any_escaped_syntax;
} MaskPass;

/*
 * Returns the bytes of a block that lie within quotes, as a running XOR of the
 * quotes.  A doubled quote closes and opens again, so it needs no special
 * case.  A quote is stray if it touches bare text.
 *
 *		text	1,"a,""b",c
 *		quotes	00100110100
 *		quoted	00111011000
 *		bare	10000000001
 */
static ALWAYS_INLINE uint64_t
quoted_bytes(BlockOps ops, MaskPass *pass, uint64_t quotes, uint64_t edges)
{
	uint64_t quoted = ops.running_xor(quotes) ^ pass->in_quotes;
	uint64_t bare = ~(quoted | quotes | edges);
	uint64_t after_quote = following(quotes, &pass->after_quote);

	pass->in_quotes = 0 - (quoted >> 63);
	pass->any_quote |= quotes;
	pass->any_doubled |= after_quote & quotes & quoted;
	pass->any_stray |=
		(after_quote & bare) | (following(bare, &pass->after_bare) & quotes);
	return quoted;
}

/*
 * These flags select what a copy of mask_blocks() is compiled to handle.
 * Without WITH_CR it stops at the first block that has a CR, and without
 * WITH_TAIL it stops at a partial block.
 */
#define WITH_QUOTES 0x01
#define WITH_ESCAPES 0x02
#define WITH_CR 0x04
#define WITH_TAIL 0x08

static ALWAYS_INLINE void
mask_blocks(BlockOps ops, int with, const Dialect *dialect, Span text,
			const FieldIndex *index, MaskPass *pass)
{
	const Dialect local = *dialect;
	const char delimiter = local.delimiter.data[0];
	const FieldIndex out = *index;
	int64_t stop = with & WITH_TAIL ? text.len : text.len - (BLOCK_SIZE - 1);

	for (; pass->base < stop; pass->base += BLOCK_SIZE)
	{
		const char *block = text.data + pass->base;
		uint64_t extent = with & WITH_TAIL ?
							  block_extent(text, (int) pass->base) :
							  UINT64_MAX;
		uint64_t cr = ops.equal(block, '\r') & extent;
		uint64_t lf = ops.equal(block, '\n') & extent;
		uint64_t delimiters = ops.equal(block, delimiter) & extent;
		uint64_t quotes =
			with & WITH_QUOTES ? ops.equal(block, local.quote) & extent : 0;
		uint64_t marks;
		uint64_t ends = lf;

		if (pass->nrecords >= out.max_records)
			break;
		if (pass->nmarks >= out.max_marks)
			break;
		if (with & WITH_CR)
		{
			uint64_t after_cr = following(cr, &pass->after_cr);

			pass->any_cr |= cr;
			pass->any_lone_cr |= after_cr & ~lf;
			ends = cr | (lf & ~after_cr);
		}
		else if (cr != 0)
			break;
		marks = delimiters | lf | cr;
		pass->any_non_ascii |= with & WITH_TAIL ?
								   non_ascii_in(ops, text, (int) pass->base) :
								   ops.non_ascii(block);

		if (with & WITH_ESCAPES)
		{
			uint64_t escapes = ops.equal(block, local.escape) & extent;

			pass->any_escape |= escapes;
			pass->any_escaped_syntax |=
				following(escapes, &pass->after_escape) &
				(quotes | (local.escaped_line_ends ? marks : delimiters));
		}
		if (with & WITH_QUOTES)
		{
			/* A quote at the end of the text must not pass for a stray one. */
			uint64_t quoted = quoted_bytes(ops, pass, quotes, marks | ~extent);

			pass->any_line_end |= quoted & (lf | cr);
			marks &= ~quoted;
			ends &= ~quoted;
		}

		/*
		 * Most blocks end at most one record, so we store one without a
		 * branch.
		 */
		do
		{
			out.ends[pass->nrecords] =
				(int32_t) (pass->nmarks +
						   __builtin_popcountll(marks & (ends - 1) & ~ends));
			pass->nrecords += ends != 0;
			ends &= ends - 1;
		} while (ends != 0);

		ops.offsets(marks, (int32_t) pass->base, &out.marks[pass->nmarks]);
		pass->nmarks += __builtin_popcountll(marks);
	}
}

/*
 * Tokenize with masks alone, which takes a delimiter of one byte.  If the text
 * turns out to need the state machine, return false and leave the counts in
 * the index untouched.  "with" is a constant, so that the loops for each
 * dialect contain no tests that it does not need.
 */
static ALWAYS_INLINE bool
tokenize_masks(BlockOps ops, int with, const Dialect *dialect, Span text,
			   FieldIndex *index)
{
	MaskPass pass = {.nmarks = index->nmarks};

	mask_blocks(ops, with, dialect, text, index, &pass);
	mask_blocks(ops, with | WITH_CR, dialect, text, index, &pass);
	mask_blocks(ops, with | WITH_CR | WITH_TAIL, dialect, text, index, &pass);

	if (pass.any_escaped_syntax)
		return false;
	if (dialect->escaped_line_ends &&
		(pass.any_lone_cr ||
		 (pass.after_cr && !is_crlf(text, (int) pass.base - 1))))
		return false;
	if (pass.any_line_end &&
		(dialect->quoting == QUOTING_OPENCSV || dialect->comment.len > 0))
		return false;

	index->nmarks = (int) pass.nmarks;
	index->nrecords = (int) pass.nrecords;
	index->flags =
		(pass.any_cr ? SAW_CR : 0) | (pass.any_non_ascii ? SAW_NON_ASCII : 0) |
		(pass.any_escape ? SAW_ESCAPE : 0) | (pass.any_quote ? SAW_QUOTE : 0) |
		(pass.any_doubled ? SAW_DOUBLED_QUOTE : 0) |
		(pass.any_stray ? SAW_STRAY_QUOTE : 0) |
		(pass.any_line_end ? SAW_QUOTED_LINE_END : 0);
	return true;
}

static ALWAYS_INLINE void
tokenize_blocks(BlockOps ops, const Dialect *dialect, Span text,
				FieldIndex *index)
{
	bool quotes = dialect->quoting != QUOTING_NONE;
	bool done;

	if (dialect->delimiter.len > 1)
		done = false;
	else if (quotes && dialect->has_escape)
		done = tokenize_masks(ops, WITH_QUOTES | WITH_ESCAPES, dialect, text,
							  index);
	else if (quotes)
		done = tokenize_masks(ops, WITH_QUOTES, dialect, text, index);
	else if (dialect->has_escape)
		done = tokenize_masks(ops, WITH_ESCAPES, dialect, text, index);
	else
		done = tokenize_masks(ops, 0, dialect, text, index);

	if (!done)
		tokenize_candidates(ops, dialect, text, index);
}

static size_t
count_scalar(Span text, char byte)
{
	size_t count = 0;

	for (int at = 0; at < text.len; at++)
		count += text.data[at] == byte;
	return count;
}

static ALWAYS_INLINE size_t
count_blocks(BlockOps ops, Span text, char byte)
{
	size_t count = 0;
	int base = 0;

	for (; base + BLOCK_SIZE <= text.len; base += BLOCK_SIZE)
		count += __builtin_popcountll(ops.equal(text.data + base, byte));
	return count +
		   count_scalar(span_make(text.data + base, text.len - base), byte);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): "target" is an attribute */
#define DEFINE_SIMD_LEVEL(cpu, target, running_xor, offsets)                  \
	target __attribute__((flatten)) static void tokenize_##cpu(               \
		const Dialect *dialect, Span text, FieldIndex *index)                 \
	{                                                                         \
		BlockOps ops = {cpu##_equal, cpu##_non_ascii, running_xor, offsets};  \
                                                                              \
		tokenize_blocks(ops, dialect, text, index);                           \
	}                                                                         \
	target __attribute__((flatten)) static size_t count_##cpu(Span text,      \
															  char byte)      \
	{                                                                         \
		return count_blocks((BlockOps){.equal = cpu##_equal}, text, byte);    \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__x86_64__)
DEFINE_SIMD_LEVEL(sse2, , portable_running_xor, portable_offsets)
DEFINE_SIMD_LEVEL(avx2, TARGET_AVX2, clmul_running_xor, avx2_offsets)
DEFINE_SIMD_LEVEL(avx512, TARGET_AVX512, clmul_running_xor, avx512_offsets)
#elif defined(HAVE_NEON)
DEFINE_SIMD_LEVEL(neon, , portable_running_xor, portable_offsets)
#endif

static const struct
{
	void (*tokenize)(const Dialect *dialect, Span text, FieldIndex *index);
	size_t (*count)(Span text, char byte);
} levels[NUM_SIMD_LEVELS] = {
	[SIMD_SCALAR] = {tokenize_scalar, count_scalar},
#if defined(__x86_64__)
	[SIMD_SSE2] = {tokenize_sse2, count_sse2},
	[SIMD_AVX2] = {tokenize_avx2, count_avx2},
	[SIMD_AVX512] = {tokenize_avx512, count_avx512},
#elif defined(HAVE_NEON)
	[SIMD_NEON] = {tokenize_neon, count_neon},
#endif
};

const char *
simd_level_name(SimdLevel simd)
{
	static const char *const names[NUM_SIMD_LEVELS] = {
		"scalar", "sse2", "avx2", "avx512", "neon"};

	return names[simd];
}

bool
simd_level_is_supported(SimdLevel simd)
{
#if defined(__x86_64__)
	if (simd == SIMD_AVX2)
		return __builtin_cpu_supports("avx2") &&
			   __builtin_cpu_supports("bmi") &&
			   __builtin_cpu_supports("pclmul");
	if (simd == SIMD_AVX512)
		return __builtin_cpu_supports("avx512bw") &&
			   __builtin_cpu_supports("avx512dq") &&
			   __builtin_cpu_supports("avx512vl") &&
			   __builtin_cpu_supports("avx512vbmi2") &&
			   __builtin_cpu_supports("bmi2") &&
			   __builtin_cpu_supports("pclmul");
#endif
	return levels[simd].tokenize != NULL;
}

SimdLevel
best_simd_level(void)
{
	int simd = NUM_SIMD_LEVELS - 1;

	while (!simd_level_is_supported((SimdLevel) simd))
		simd--;
	return (SimdLevel) simd;
}

/*
 * Keep the mark of only the first delimiter of each run, and of none if the
 * run starts or ends its record.  The others stay in the fields, as padding.
 */
static void
merge_delimiters(Span text, FieldIndex *index)
{
	int32_t *marks = index->marks;
	int32_t previous = marks[0];
	bool run_has_mark = false;
	int record = 0;
	int kept = 1;

	for (int i = 1; i < index->nmarks; i++)
	{
		int32_t at = marks[i];
		bool follows_mark = at == previous + 1;

		previous = at;
		if (is_line_end(text.data[at]))
		{
			kept -= follows_mark && run_has_mark;
			if (record < index->nrecords && index->ends[record] == i)
				index->ends[record++] = kept;
			marks[kept++] = at;
			run_has_mark = false;
		}
		else if (!follows_mark)
		{
			marks[kept++] = at;
			run_has_mark = true;
		}
	}

	/* The caller tells by the count that a record has filled the index. */
	if (index->nrecords > 0)
		index->nmarks = kept;
}

void
tokenize(SimdLevel simd, const Dialect *dialect, Span text, FieldIndex *index)
{
	index->marks[0] = -1;
	index->nmarks = 1;
	index->nrecords = 0;
	index->flags = 0;

	levels[simd].tokenize(dialect, text, index);

	/*
	 * The limits are tested between blocks, which may be between the bytes of
	 * a CRLF.  Give the LF its mark, for the next record starts after it.
	 */
	if (index->nrecords > 0 &&
		index_first_mark(index, text, index->nrecords) == index->nmarks)
	{
		index->marks[index->nmarks] = index->marks[index->nmarks - 1] + 1;
		index->nmarks++;
	}
	if (index->nrecords > index->max_records)
		index->nrecords = index->max_records;
	if (dialect->merges_delimiters)
		merge_delimiters(text, index);
}

size_t
count_byte(SimdLevel simd, Span text, char byte)
{
	return levels[simd].count(text, byte);
}
