/*
 * type_shapes.c
 *		What a table's files assume about the types of its columns.
 *
 * No dependency protects the types of a table in the trash.  If one had other
 * attributes by the time of undrop(), the stored values would shift.
 */
#include "postgres.h"

#include "access/relation.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "nodes/value.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "commands/alter_type.h"
#include "commands/type_shapes.h"

static List *add_shapes(List *shapes, Oid typid);

/*
 * Adds the shapes within the attributes of a table or a composite type, and
 * lists those attributes in "out".  A cascading DROP may have removed it.
 */
static List *
add_attribute_shapes(List *shapes, Oid relid, StringInfo out)
{
	Relation rel = try_relation_open(relid, AccessShareLock);
	TupleDesc tupdesc;

	initStringInfo(out);
	if (rel == NULL)
		return shapes;
	tupdesc = CreateTupleDescCopy(RelationGetDescr(rel));
	relation_close(rel, AccessShareLock);

	for (int i = 0; i < tupdesc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(tupdesc, i);

		if (attribute->attisdropped)
			continue;
		appendStringInfo(out, "%s%s %s", out->len > 0 ? ", " : "",
						 quote_identifier(NameStr(attribute->attname)),
						 format_type_extended(attribute->atttypid,
											  attribute->atttypmod,
											  FORMAT_TYPE_TYPEMOD_GIVEN |
												  FORMAT_TYPE_FORCE_QUALIFY));
		shapes = add_shapes(shapes, attribute->atttypid);
	}
	return shapes;
}

static List *
add_shape(List *shapes, Oid typid, const char *shape)
{
	return list_append_unique(
		shapes,
		makeString(psprintf("%s %s", format_type_be_qualified(typid), shape)));
}

static List *
add_shapes(List *shapes, Oid typid)
{
	StringInfoData attributes;
	ListCell *cell;

	check_stack_depth();
	typid = getBaseType(typid);
	if (type_is_array(typid))
		return add_shapes(shapes, get_element_type(typid));
	if (type_is_rowtype(typid))
	{
		shapes =
			add_attribute_shapes(shapes, get_typ_typrelid(typid), &attributes);
		return attributes.len == 0 ?
				   shapes :
				   add_shape(shapes, typid,
							 psprintf("AS (%s)", attributes.data));
	}

	/* Of the types that are left, only an enum has any. */
	foreach(cell, type_allowances(typid))
		shapes = add_shape(shapes, typid,
						   psprintf("with the value %s",
									quote_literal_cstr(strVal(lfirst(cell)))));
	return shapes;
}

List *
type_shapes(Oid relid)
{
	StringInfoData columns;

	return add_attribute_shapes(NIL, relid, &columns);
}

void
require_type_shapes(Oid relid, const List *shapes)
{
	List *lost = list_difference(shapes, type_shapes(relid));

	if (lost != NIL)
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg(
				"a type of table \"%s\" has changed since the table was dropped",
				get_rel_name(relid)),
			errdetail("Its files were written for type %s.",
					  strVal(linitial(lost))),
			errhint("Change the type back first."));
}
