/*
 * prune.c
 *		Conditions that can be tested on a path, before it is listed or opened.
 *
 * These are run by PostgreSQL's own evaluator, so any operator or stable
 * function will do.  They also stay among the scan's conditions: pruning saves
 * work, and never decides an answer.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "exec/prune.h"
#include "storage/path.h"
#include "table/partition.h"

#define NOT_IN_PATH (-1)

struct Pruner
{
	const TableDesc *table;
	ExprContext *econtext;
	TupleTableSlot *slot;
	ExprState *conditions[FLEXIBLE_ARRAY_MEMBER]; /* by level */
};

/* The level of the listing at which all of its columns are known. */
static int
condition_level(const TableDesc *table, Node *condition)
{
	int level = NOT_IN_PATH;
	ListCell *cell;

	foreach(cell, pull_var_clause(condition, PVC_INCLUDE_PLACEHOLDERS))
	{
		Var *var = lfirst(cell);
		const ColumnDesc *column;

		if (!IsA(var, Var) || var->varattno <= 0)
			return NOT_IN_PATH;
		column = &table->columns[var->varattno - 1];
		if (column->role == COLUMN_PARTITION)
			level = Max(level, column->position);
		else if (column->role == COLUMN_FILENAME)
			level = table->npartitions;
		else
			return NOT_IN_PATH;
	}
	return level;
}

bool
is_prune_condition(const TableDesc *table, RelOptInfo *rel,
				   RestrictInfo *condition)
{
	Node *clause = (Node *) condition->clause;

	return (table->npartitions > 0 || table->filename != NULL) &&
		   condition_level(table, clause) != NOT_IN_PATH &&
		   restriction_is_securely_promotable(condition, rel) &&
		   !contain_volatile_functions(clause) && !contain_subplans(clause);
}

static const Const *
find_equal_constant(const ColumnDesc *column, List *conditions)
{
	ListCell *cell;

	foreach(cell, conditions)
	{
		OpExpr *op = lfirst(cell);
		Node *left;
		Node *right;

		if (!is_opclause(op) || list_length(op->args) != 2 ||
			get_oprrest(op->opno) != F_EQSEL)
			continue;
		left = strip_implicit_coercions(linitial(op->args));
		right = lsecond(op->args);
		if (IsA(left, Var) && ((Var *) left)->varattno == column->attnum &&
			IsA(right, Const) && !((Const *) right)->constisnull)
			return (Const *) right;
	}
	return NULL;
}

char *
likely_partition(const TableDesc *table, List *conditions)
{
	char *path = "";

	for (int level = 0; level < table->npartitions; level++)
	{
		const ColumnDesc *column = table->partitions[level];
		const Const *value = find_equal_constant(column, conditions);
		Oid output;
		bool is_varlena;

		if (value == NULL)
			break;
		getTypeOutputInfo(value->consttype, &output, &is_varlena);
		path = path_join(
			path, partition_name(column, OidOutputFunctionCall(
											 output, value->constvalue)));
	}
	return path;
}

typedef struct ParamSearch
{
	bool external;
	Bitmapset *executor;
} ParamSearch;

static bool
find_params(Node *node, ParamSearch *search)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXTERN)
		search->external = true;
	else if (IsA(node, Param))
		search->executor =
			bms_add_member(search->executor, ((Param *) node)->paramid);
	return expression_tree_walker(node, find_params, search);
}

Bitmapset *
executor_params(Node *node)
{
	ParamSearch search = {0};

	find_params(node, &search);
	return search.executor;
}

KnownParams
params_needed(Node *node)
{
	ParamSearch search = {0};

	find_params(node, &search);
	return search.executor != NULL ? PARAMS_ALL :
		   search.external		   ? PARAMS_EXTERNAL :
									 PARAMS_NONE;
}

Pruner *
pruner_create(const TableDesc *table, TupleDesc tupdesc, List *conditions,
			  KnownParams known, ExprContext *econtext)
{
	int nlevels = table->npartitions + 1;
	List **by_level = palloc0(nlevels * sizeof(List *));
	bool any = false;
	Pruner *pruner;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Node *condition = copyObject(lfirst(cell));
		int level = condition_level(table, condition);

		if (params_needed(condition) > known)
			continue;
		fix_opfuncids(condition);
		by_level[level] = lappend(by_level[level], condition);
		any = true;
	}
	if (!any)
		return NULL;

	pruner =
		palloc(offsetof(Pruner, conditions) + nlevels * sizeof(ExprState *));
	pruner->table = table;
	pruner->econtext = econtext;
	pruner->slot =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(tupdesc), &TTSOpsVirtual);
	ExecStoreAllNullTuple(pruner->slot);
	for (int level = 0; level < nlevels; level++)
		pruner->conditions[level] = ExecInitQual(by_level[level], NULL);
	return pruner;
}

bool
pruner_accepts(void *arg, int level, const Datum *values, const bool *nulls)
{
	Pruner *pruner = arg;
	TupleTableSlot *slot = pruner->slot;
	int ncolumns = pruner->table->ncolumns;

	if (pruner->conditions[level] == NULL)
		return true;
	memcpy(slot->tts_values, values, ncolumns * sizeof(Datum));
	memcpy(slot->tts_isnull, nulls, ncolumns * sizeof(bool));
	pruner->econtext->ecxt_scantuple = slot;
	return ExecQualAndReset(pruner->conditions[level], pruner->econtext);
}
