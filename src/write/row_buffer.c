/*
 * row_buffer.c
 *		The form in which rows wait for their file.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "column/datum.h"
#include "format/settings.h"
#include "value/buffer.h"
#include "write/row_buffer.h"

RowEncoder *
row_encoder_create(const TableDesc *table)
{
	const FormatRoutine *format = table->format;
	RowEncoder *encoder = palloc0(sizeof(RowEncoder));

	if (format->begin_write == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot write to table \"%s\"", table->name),
				errdetail("Its format can only be read."));

	encoder->table = table;
	encoder->writer = format->begin_write(table);
	encoder->keeps_types = format->encode_row == NULL || buffer_typed_rows;
	if (encoder->keeps_types)
	{
		encoder->row_memory = AllocSetContextCreate(
			CurrentMemoryContext, "hivefdw typed row", ALLOCSET_DEFAULT_SIZES);
		encoder->values = palloc0(table->ncolumns * sizeof(Datum));
		encoder->nulls = palloc0(table->ncolumns * sizeof(bool));
	}
	return encoder;
}

static void
pack_row(const TableDesc *table, const Datum *values, const bool *nulls,
		 StringInfo buffer)
{
	/* A first byte keeps a row without data columns from being empty. */
	append_byte(buffer, '\0');

	for (int i = 0; i < table->ndata; i++)
	{
		const TypeDesc *type = table->data[i]->type;
		Datum value = values[table->data[i]->attnum - 1];
		bool isnull = nulls[table->data[i]->attnum - 1];
		char *end;

		if (!isnull && type->typlen == -1)
			value = varlena_flatten(value);
		end = buffer_room(buffer, (int) datumEstimateSpace(value, isnull,
														   type->typbyval,
														   type->typlen));
		datumSerialize(value, isnull, type->typbyval, type->typlen, &end);
		buffer->len = (int) (end - buffer->data);
	}
}

/* Returns where the next row starts. */
static char *
unpack_row(RowEncoder *encoder, char *row)
{
	const TableDesc *table = encoder->table;
	char *next = row + 1;

	for (int i = 0; i < table->ndata; i++)
	{
		int index = table->data[i]->attnum - 1;

		encoder->values[index] = datumRestore(&next, &encoder->nulls[index]);
	}
	return next;
}

void
buffer_row(RowEncoder *encoder, const Datum *values, const bool *nulls,
		   StringInfo buffer)
{
	const TableDesc *table = encoder->table;

	if (encoder->keeps_types)
		pack_row(table, values, nulls, buffer);
	else
		table->format->encode_row(encoder->writer, values, nulls, buffer);
}

void
write_buffered_rows(RowEncoder *encoder, Span rows, FileWriter *file)
{
	const FormatRoutine *format = encoder->table->format;
	char *next = unconstify(char *, rows.data);

	if (!encoder->keeps_types)
	{
		format->write_encoded(file, rows);
		return;
	}

	while (next < rows.data + rows.len)
	{
		MemoryContext outer = MemoryContextSwitchTo(encoder->row_memory);

		CHECK_FOR_INTERRUPTS();
		next = unpack_row(encoder, next);
		format->write_row(file, encoder->values, encoder->nulls);
		MemoryContextSwitchTo(outer);
		MemoryContextReset(encoder->row_memory);
	}
	Assert(next == rows.data + rows.len);
}
