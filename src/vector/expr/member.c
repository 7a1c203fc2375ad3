/*
 * member.c
 *		Recognizes expressions that only pick a member out of a column.
 *
 * A format that stores nested values can often supply (address).city or
 * doc->>'id' far more cheaply than the whole column.  Such an expression is
 * compiled like any other, and that form is used whenever the batch declines.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "vector/expr/node.h"

/* Returns the name that one step picks, and moves *expr to its argument. */
static char *
take_step(Expr **expr, bool may_give_text, bool *gives_text)
{
	if (IsA(*expr, FieldSelect))
	{
		FieldSelect *select = (FieldSelect *) *expr;
		Oid typid = exprType((Node *) select->arg);
		TupleDesc tupdesc;
		char *name;

		if (get_typtype(typid) != TYPTYPE_COMPOSITE)
			return NULL;
		tupdesc = lookup_rowtype_tupdesc(typid, -1);
		name = pstrdup(
			NameStr(TupleDescAttr(tupdesc, select->fieldnum - 1)->attname));
		ReleaseTupleDesc(tupdesc);
		*expr = select->arg;
		return name;
	}
	if (IsA(*expr, OpExpr))
	{
		OpExpr *call = (OpExpr *) *expr;
		bool is_text = call->opfuncid == F_JSONB_OBJECT_FIELD_TEXT;
		Const *key = llast(call->args);

		if (!(is_text ? may_give_text :
						call->opfuncid == F_JSONB_OBJECT_FIELD) ||
			!IsA(key, Const) || key->constisnull)
			return NULL;
		*gives_text |= is_text;
		*expr = linitial(call->args);
		return TextDatumGetCString(key->constvalue);
	}
	return NULL;
}

ColumnMember *
find_column_member(Expr *expr)
{
	ColumnMember member = {0};
	char *name;

	while ((name = take_step(&expr, member.names == NIL, &member.as_text)) !=
		   NULL)
		member.names = lcons(name, member.names);
	if (member.names == NIL || !IsA(expr, Var) ||
		((Var *) expr)->varno == INNER_VAR || ((Var *) expr)->varattno <= 0)
		return NULL;

	member.attnum = ((Var *) expr)->varattno;
	return memcpy(palloc(sizeof(ColumnMember)), &member, sizeof(ColumnMember));
}
