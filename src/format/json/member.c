/*
 * member.c
 *		Reads one member of a nested column, without building the column.
 *
 * For (address).city or doc->'a'->>'b' we walk down the index from the
 * column's value, and convert only what we find there.  Wherever that might
 * not give what the whole value would, we decline, and the caller evaluates
 * the expression in the ordinary way.  That also reports a bad value.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "format/json/member.h"
#include "format/json/reader.h"
#include "table/types.h"

typedef struct PathStep
{
	JsonKeys *keys; /* the wanted key has slot 0 */
	bool in_jsonb;
} PathStep;

typedef struct MemberReader
{
	const ColumnMember *member;
	JsonReader *reader;
	PathStep *steps;

	ColumnDesc desc; /* describes the member as if it were a column */
	FieldSource source;
	ColumnConverter *converter; /* NULL if we cannot read this member */
} MemberReader;

/* Find the member in one row.  Returns false if anything is amiss. */
static bool
follow_path(const MemberReader *state, int32 *slot)
{
	const JsonIndex *index = &state->reader->index;
	int nsteps = list_length(state->member->names);

	for (int i = 0; i<nsteps && * slot> 0; i++)
	{
		int mark = *slot;

		*slot = NO_VALUE;
		if (json_mark_byte(index, mark + 1) == '{')
		{
			if (bind_object(index, state->steps[i].keys, mark + 1, slot) < 0)
				return false;
		}
		else if (!json_is_null(value_text(index, mark)) &&
				 !(state->steps[i].in_jsonb &&
				   json_is_valid(value_text(index, mark), JSON_FOR_JSONB)))
			return false;
	}
	return *slot >= 0;
}

static void
convert_rows(void *arg, ColumnConverter *column, const Selection *rows)
{
	const MemberReader *state = arg;
	const JsonReader *reader = state->reader;
	const int32 *columns =
		reader->slots + reader->slot_of[state->desc.position];
	const JsonIndex *index = &reader->index;
	bool is_jsonb =
		state->steps[list_length(state->member->names) - 1].in_jsonb &&
		!state->member->as_text;
	int32 slots[BATCH_ROWS];
	int row;

	foreach_row(row, rows)
	{
		slots[row] = columns[row * reader->nslots];

		/* The operator -> gives JSON's null, where we would give NULL. */
		if (!follow_path(state, &slots[row]) ||
			(is_jsonb && json_is_null(value_text(index, slots[row]))))
		{
			column->gave_up = true;
			return;
		}
	}
	convert_values(column, index, slots, 1, rows, state->member->as_text);
}

static Span
row_text(const void *arg, int row)
{
	const FieldSource *source =
		&((const MemberReader *) arg)->reader->lines.text.source;

	return source->row_text(source->arg, row);
}

/* Set up one step, and return the type that it leads to, or NULL. */
static TypeDesc *
plan_step(PathStep *step, TypeDesc *type, const char *name)
{
	TypeDesc *result = NULL;

	/* A domain's constraint, or a hive_type, needs the whole value. */
	step->in_jsonb = type->base_typid == JSONBOID;
	if (type->is_domain ||
		type->class != (step->in_jsonb ? TYPE_OTHER : TYPE_STRUCT))
		return NULL;

	step->keys = json_keys_create(!step->in_jsonb);
	for (int i = 0; i < type->nchildren; i++)
	{
		(void) json_keys_add(step->keys, type->child_names[i], NO_SLOT);
		if (strcmp(type->child_names[i], name) == 0)
			result = type->children[i];
	}
	(void) json_keys_add(step->keys, name, 0);
	return step->in_jsonb ? type : result;
}

static MemberReader *
create_member_reader(JsonReader *reader, const ColumnMember *member)
{
	const ReadRequest *request = reader->lines.text.request;
	MemberReader *state = palloc0(sizeof(MemberReader));
	ColumnDesc *desc = &state->desc;
	ListCell *cell;

	state->member = member;
	state->reader = reader;
	state->steps = palloc(list_length(member->names) * sizeof(PathStep));
	*desc = request->table->columns[member->attnum - 1];

	foreach(cell, member->names)
	{
		desc->type = plan_step(&state->steps[foreach_current_index(cell)],
							   desc->type, lfirst(cell));
		if (desc->type == NULL || desc->type->is_domain)
			return state;
	}
	if (member->as_text)
	{
		desc->type = describe_type(desc->name, TEXTOID, -1, NULL, false);
		desc->nnull_values = 0;
	}
	desc->time_format = desc->type->class == TYPE_DATE ?
							desc->date_format :
							desc->timestamp_format;

	state->source = (FieldSource){&reader->lines.text.window, state, row_text,
								  convert_rows};
	state->converter = converter_create(desc, &state->source, request->batch);
	return state;
}

const Vector *
json_read_member(FormatReader *arg, const ColumnMember *member,
				 const Selection *rows)
{
	JsonReader *reader = arg;
	const TextReader *text = &reader->lines.text;
	MemberReader *state = NULL;
	ListCell *cell;

	/* Otherwise a bad value in another member would make this one NULL. */
	if (!reporter_stops(text->request->reporter))
		return NULL;

	/* A line that lacks the column takes the member from its missing value. */
	if (text->request->table->columns[member->attnum - 1].missing_value)
		return NULL;

	foreach(cell, reader->members)
	{
		if (((MemberReader *) lfirst(cell))->member == member)
			state = lfirst(cell);
	}
	if (state == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(text->memory);

		state = create_member_reader(reader, member);
		reader->members = lappend(reader->members, state);
		MemoryContextSwitchTo(outer);
	}
	return state->converter != NULL ?
			   convert_column(state->converter, rows, true) :
			   NULL;
}
