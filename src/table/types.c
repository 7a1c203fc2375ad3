/*
 * types.c
 *		Combines a column's PostgreSQL type with its Hive type.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "table/types.h"

static TypeDesc *build_type(const char *column, Oid typid, int32 typmod,
							const HiveType *hive, bool hive_nesting);

static TypeClass
scalar_class(Oid base_typid)
{
	switch (base_typid)
	{
		case BOOLOID:
			return TYPE_BOOL;
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return TYPE_INT;
		case FLOAT4OID:
			return TYPE_FLOAT4;
		case FLOAT8OID:
			return TYPE_FLOAT8;
		case NUMERICOID:
			return TYPE_NUMERIC;
		case TEXTOID:
			return TYPE_TEXT;
		case VARCHAROID:
			return TYPE_VARCHAR;
		case BPCHAROID:
			return TYPE_BPCHAR;
		case BYTEAOID:
			return TYPE_BYTEA;
		case DATEOID:
			return TYPE_DATE;
		case TIMESTAMPOID:
			return TYPE_TIMESTAMP;
		case TIMESTAMPTZOID:
			return TYPE_TIMESTAMPTZ;
		default:
			return TYPE_OTHER;
	}
}

/* Unpack what the class, the length and the typmod say about the range. */
static void
set_limits(TypeDesc *type)
{
	int32 packed = type->base_typmod - VARHDRSZ;

	type->max_chars = -1;
	if (type->class == TYPE_INT)
		type->int_max = PG_INT64_MAX >> (64 - 8 * type->typlen);
	else if (type_is_string(type) && packed >= 0)
		type->max_chars = packed;
	else if (type->class == TYPE_NUMERIC && packed >= 0)
	{
		/* The scale is a signed number of 11 bits. */
		type->precision = (packed >> 16) & 0xFFFF;
		type->scale = ((packed & 0x7FF) ^ 0x400) - 0x400;
	}
}

static void
refuse_mismatch(const char *column, const TypeDesc *type, const HiveType *hive)
{
	Oid typid;
	int32 typmod;

	(void) hive_type_to_postgres(hive, &typid, &typmod);
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("hive_type of column \"%s\" does not fit its type", column),
			errdetail(
				"Hive's %s cannot be read as %s.", hive_type_name(hive),
				format_type_with_typemod(type->base_typid, type->base_typmod)),
			errhint("Use type %s.", format_type_with_typemod(typid, typmod)));
}

/*
 * A scalar Hive type may narrow the PostgreSQL type, as tinyint does smallint.
 * Any type can be read from Hive's string.
 */
static void
narrow_scalar(const char *column, TypeDesc *type, const HiveType *hive)
{
	Oid typid;
	int32 typmod;
	TypeClass class;

	if (hive->kind == HIVE_STRING)
		return;
	(void) hive_type_to_postgres(hive, &typid, &typmod);
	class = scalar_class(typid);

	if (class == TYPE_INT && type->class == TYPE_INT)
	{
		int bits = hive->kind == HIVE_TINYINT ? 8 : 8 * get_typlen(typid);

		type->int_max = Min(type->int_max, PG_INT64_MAX >> (64 - bits));
	}
	else if (class == type->class ||
			 (class == TYPE_VARCHAR && type->class == TYPE_TEXT))
	{
		if (type->base_typmod < 0 && typmod >= 0)
		{
			type->class = class;
			type->base_typmod = typmod;
			set_limits(type);
		}
	}
	else if (class != TYPE_TIMESTAMP || type->class != TYPE_TIMESTAMPTZ)
		refuse_mismatch(column, type, hive);
}

static void
allocate_children(TypeDesc *type, TypeClass class, int count)
{
	type->class = class;
	type->nchildren = count;
	type->children = palloc(sizeof(TypeDesc *) * count);
	if (class == TYPE_STRUCT)
		type->child_names = palloc(sizeof(char *) * count);
}

/* Within jsonb, the Hive type alone gives the shape. */
static void
nest_in_jsonb(const char *column, TypeDesc *type, const HiveType *hive)
{
	allocate_children(type,
					  hive->kind == HIVE_ARRAY ? TYPE_ARRAY :
					  hive->kind == HIVE_MAP   ? TYPE_MAP :
												 TYPE_STRUCT,
					  hive->nchildren);
	type->child_names = hive->child_names;

	for (int i = 0; i < hive->nchildren; i++)
	{
		const HiveType *child = hive->children[i];
		Oid typid = JSONBOID;
		int32 typmod = -1;

		if (!hive_type_is_nested(child))
			(void) hive_type_to_postgres(child, &typid, &typmod);
		type->children[i] = build_type(column, typid, typmod, child, true);
	}
}

static void
nest_in_array(const char *column, TypeDesc *type, Oid element,
			  const HiveType *hive)
{
	if (hive != NULL && hive->kind != HIVE_ARRAY)
		refuse_mismatch(column, type, hive);

	/* Hive's arrays of arrays may be ragged, which PostgreSQL's may not. */
	if (hive != NULL && hive_type_is_nested(hive->children[0]) &&
		element != JSONBOID && get_typtype(element) == TYPTYPE_BASE)
		refuse_mismatch(column, type, hive);
	allocate_children(type, TYPE_ARRAY, 1);
	type->children[0] = build_type(column, element, type->base_typmod,
								   hive ? hive->children[0] : NULL, true);
}

static void
nest_in_composite(const char *column, TypeDesc *type, const HiveType *hive)
{
	TupleDesc tupdesc = lookup_rowtype_tupdesc_copy(type->base_typid, -1);
	int count = 0;

	for (int i = 0; i < tupdesc->natts; i++)
		count += !TupleDescAttr(tupdesc, i)->attisdropped;
	if (hive != NULL &&
		(hive->kind != HIVE_STRUCT || hive->nchildren != count))
		refuse_mismatch(column, type, hive);
	allocate_children(type, TYPE_STRUCT, count);

	count = 0;
	for (int i = 0; i < tupdesc->natts; i++)
	{
		Form_pg_attribute attr = TupleDescAttr(tupdesc, i);

		if (attr->attisdropped)
			continue;
		type->child_names[count] = NameStr(attr->attname);
		type->children[count] =
			build_type(column, attr->atttypid, attr->atttypmod,
					   hive ? hive->children[count] : NULL, true);
		count++;
	}
}

static TypeDesc *
build_type(const char *column, Oid typid, int32 typmod, const HiveType *hive,
		   bool hive_nesting)
{
	TypeDesc *type = palloc0(sizeof(TypeDesc));

	check_stack_depth();
	type->typid = typid;
	type->base_typmod = typmod;
	type->base_typid = getBaseTypeAndTypmod(typid, &type->base_typmod);
	type->is_domain = type->base_typid != typid;
	get_typlenbyvalalign(type->base_typid, &type->typlen, &type->typbyval,
						 &type->typalign);
	type->class = scalar_class(type->base_typid);
	set_limits(type);

	if (hive != NULL && !hive_type_is_nested(hive))
		narrow_scalar(column, type, hive);
	else if (hive != NULL && type->base_typid == JSONBOID)
		nest_in_jsonb(column, type, hive);
	else if (type->class == TYPE_OTHER && hive_nesting)
	{
		Oid element = get_element_type(type->base_typid);

		/* int2vector and its like have elements, but are not their arrays. */
		if (OidIsValid(element) && get_array_type(element) == type->base_typid)
			nest_in_array(column, type, element, hive);
		else if (type_is_rowtype(type->base_typid))
			nest_in_composite(column, type, hive);
	}

	if (hive != NULL && hive_type_is_nested(hive) && !type_is_nested(type))
		refuse_mismatch(column, type, hive);
	return type;
}

/* Count the separators that a value needs.  A map takes two. */
static int
nesting_levels(const TypeDesc *type)
{
	int below = 0;

	if (!type_is_nested(type))
		return 0;
	for (int i = 0; i < type->nchildren; i++)
	{
		int levels = nesting_levels(type->children[i]);

		below = Max(below, levels);
	}
	return below + (type->class == TYPE_MAP ? 2 : 1);
}

TypeDesc *
describe_type(const char *column, Oid typid, int32 typmod,
			  const HiveType *hive, bool hive_nesting)
{
	TypeDesc *type = build_type(column, typid, typmod, hive, hive_nesting);

	if (nesting_levels(type) > MAX_NESTING)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("column \"%s\" is nested too deeply", column),
			errdetail(
				"Hive's text has separators for %d levels, of which a map takes two.",
				MAX_NESTING));
	return type;
}

TypeDesc *
describe_json_type(const char *column, Oid typid, int32 typmod,
				   const HiveType *hive)
{
	return build_type(column, typid, typmod, hive, true);
}

static HiveKind
hive_kind_of(const TypeDesc *type)
{
	switch (type->class)
	{
		case TYPE_BOOL:
			return HIVE_BOOLEAN;
		case TYPE_INT:
			if (type->int_max <= PG_INT16_MAX)
				return type->int_max == PG_INT8_MAX ? HIVE_TINYINT :
													  HIVE_SMALLINT;
			return type->int_max == PG_INT32_MAX ? HIVE_INT : HIVE_BIGINT;
		case TYPE_FLOAT4:
			return HIVE_FLOAT;
		case TYPE_FLOAT8:
			return HIVE_DOUBLE;
		case TYPE_NUMERIC:
			return type->precision > 0 &&
						   type->precision <= HIVE_MAX_PRECISION &&
						   type->scale >= 0 && type->scale <= type->precision ?
					   HIVE_DECIMAL :
					   HIVE_STRING;
		case TYPE_VARCHAR:
			return type->max_chars > 0 && type->max_chars <= HIVE_MAX_VARCHAR ?
					   HIVE_VARCHAR :
					   HIVE_STRING;
		case TYPE_BPCHAR:
			return type->max_chars > 0 && type->max_chars <= HIVE_MAX_CHAR ?
					   HIVE_CHAR :
					   HIVE_STRING;
		case TYPE_BYTEA:
			return HIVE_BINARY;
		case TYPE_DATE:
			return HIVE_DATE;
		case TYPE_TIMESTAMP:
			return HIVE_TIMESTAMP;
		case TYPE_ARRAY:
			return HIVE_ARRAY;
		case TYPE_MAP:
			return HIVE_MAP;
		case TYPE_STRUCT:
			return HIVE_STRUCT;
		default:
			return HIVE_STRING;
	}
}

HiveType *
hive_type_of(const TypeDesc *type)
{
	HiveType *hive = palloc0(sizeof(HiveType));

	hive->kind = hive_kind_of(type);
	hive->length = type->max_chars;
	hive->precision = type->precision;
	hive->scale = type->scale;
	hive->nchildren = type->nchildren;
	hive->child_names = type->child_names;
	hive->children = palloc(sizeof(HiveType *) * type->nchildren);
	for (int i = 0; i < type->nchildren; i++)
		hive->children[i] = hive_type_of(type->children[i]);
	return hive;
}
