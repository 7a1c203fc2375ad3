/*
 * prune.c
 *		Conditions that can be tested on a path, before it is listed or opened.
 *
 * PostgreSQL's own evaluator runs these conditions, so any operator or stable
 * function will do.  They also stay among the scan's conditions: pruning saves
 * work, and never decides an answer.
 *
 * Pruning applies a condition to values that the query may never apply it to,
 * because another condition guards it or because the partition has no rows.
 * An error in a condition is therefore caught, and means only that the path
 * cannot be ruled out.  If a row does reach the condition, the scan raises it.
 * The exception is an error in a subquery, whose plan could not be run again.
 */
#include "postgres.h"

#include "access/transam.h"
#include "access/xact.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "executor/nodeSubplan.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"
#include "utils/syscache.h"

#include "exec/prune.h"

#define NOT_IN_PATH (-1)

/* What a condition calls decides how to clean up after an error in it. */
typedef enum CodeKind
{
	/* Built-in comparisons are quick, and hold nothing. */
	CODE_COMPARISON,

	/* Other built-in functions hold only what a resource owner tracks. */
	CODE_BUILT_IN,

	/* Anything else needs a subtransaction. */
	CODE_USER
} CodeKind;

typedef struct PruneCondition
{
	Node *clause;
	ExprState *state;
	CodeKind kind;
	Bitmapset *params; /* from executor_params() */

	/*
	 * If the condition has a SubPlan, "state" only computes the value that is
	 * looked up, to see whether that fails, and this is the whole condition.
	 */
	ExprState *lookup;
} PruneCondition;

typedef struct Pruner
{
	ListingFilter filter; /* must be first */
	const TableDesc *table;
	ExprContext *econtext;
	TupleTableSlot *slot;

	/* The PruneConditions of each partition level, and then of _filename. */
	List *conditions[FLEXIBLE_ARRAY_MEMBER];
} Pruner;

/* Returns the level of the listing at which all of its columns are known. */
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
is_path_expression(const TableDesc *table, Node *node)
{
	return condition_level(table, node) != NOT_IN_PATH;
}

typedef struct ParamSearch
{
	bool has_external;
	Bitmapset *executor;
} ParamSearch;

static bool
find_params(Node *node, ParamSearch *search)
{
	/* The parameters in a SubPlan's test stand for the subquery's own rows. */
	if (node == NULL || IsA(node, SubPlan))
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXTERN)
		search->has_external = true;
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

static KnownParams
params_needed(Node *node)
{
	ParamSearch search = {0};

	find_params(node, &search);
	if (search.executor != NULL)
		return PARAMS_ALL;
	return search.has_external ? PARAMS_EXTERNAL : PARAMS_NONE;
}

/* The built-in functions that run queries are not marked parallel safe. */
static bool
classify_function(Oid function, void *arg)
{
	CodeKind *kind = arg;
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc form;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", function);
	form = (Form_pg_proc) GETSTRUCT(tuple);
	if (function >= FirstGenbkiObjectId ||
		form->prolang != INTERNALlanguageId ||
		form->proparallel != PROPARALLEL_SAFE)
		*kind = CODE_USER;
	else if (!form->proleakproof)
		*kind = Max(*kind, CODE_BUILT_IN);
	ReleaseSysCache(tuple);
	return false;
}

static bool
classify_node(Node *node, CodeKind *kind)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_List:
		case T_Var:
		case T_Const:
		case T_Param:
		case T_RelabelType:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_ScalarArrayOpExpr:
		case T_ArrayExpr:
		case T_CaseWhen:
			break;
		case T_CoerceToDomain:
			*kind = CODE_USER;
			break;
		default:
			/* Making a value of a user's type may run the user's code. */
			*kind = Max(*kind, exprType(node) >= FirstGenbkiObjectId ?
								   CODE_USER :
								   CODE_BUILT_IN);
			break;
	}
	(void) check_functions_in_node(node, classify_function, kind);
	return expression_tree_walker(node, classify_node, kind);
}

static CodeKind
classify_condition(Node *condition)
{
	CodeKind kind = CODE_COMPARISON;

	(void) classify_node(condition, &kind);
	return kind;
}

bool
needs_subtransaction(Node *condition)
{
	return classify_condition(condition) == CODE_USER;
}

/* Returns the SubPlan below any negations, or NULL if something else is. */
static SubPlan *
find_subplan(Node *condition)
{
	while (is_notclause(condition) || IsA(condition, BooleanTest))
		condition = is_notclause(condition) ?
						(Node *) get_notclausearg(condition) :
						(Node *) ((BooleanTest *) condition)->arg;
	return IsA(condition, SubPlan) ? (SubPlan *) condition : NULL;
}

/* Could the subquery, or one within it, give other rows when run again? */
static bool
is_unrepeatable(PlannerInfo *root, const SubPlan *subplan)
{
	List *subroots = root->glob->subroots;
	const PlannerInfo *own = list_nth(subroots, subplan->plan_id - 1);
	ListCell *cell;

	foreach(cell, subroots)
	{
		const PlannerInfo *subroot = lfirst(cell);
		const PlannerInfo *above = subroot;

		while (above != NULL && above != own)
			above = above->parent_root;
		if (above != NULL &&
			(subroot->parse->rowMarks != NIL ||
			 subroot->parse->limitCount != NULL ||
			 contain_volatile_functions((Node *) subroot->parse)))
			return true;
	}
	return false;
}

bool
is_subquery_condition(PlannerInfo *root, Node *condition)
{
	const SubPlan *subplan = find_subplan(condition);
	OpExpr *test;
	Node *sought;

	if (subplan == NULL || subplan->parParam != NIL ||
		!is_opclause(subplan->testexpr) || is_unrepeatable(root, subplan))
		return false;
	test = (OpExpr *) subplan->testexpr;
	sought = linitial(test->args);

	/* Nothing but the value that is sought may raise an error. */
	set_opfuncid(test);
	return test->opfuncid < FirstGenbkiObjectId &&
		   get_func_leakproof(test->opfuncid) &&
		   classify_condition(lsecond(test->args)) == CODE_COMPARISON &&
		   !contain_subplans(sought) && executor_params(sought) == NULL &&
		   !needs_subtransaction(sought);
}

bool
is_prune_condition(PlannerInfo *root, const TableDesc *table, RelOptInfo *rel,
				   RestrictInfo *condition)
{
	Node *clause = (Node *) condition->clause;

	return (table->npartitions > 0 || table->filename != NULL) &&
		   is_path_expression(table, clause) &&
		   restriction_is_securely_promotable(condition, rel) &&
		   !contain_volatile_functions(clause) &&
		   (!contain_subplans(clause) || is_subquery_condition(root, clause));
}

bool
can_prune_now(Node *condition, KnownParams known)
{
	return find_subplan(condition) == NULL &&
		   params_needed(condition) <= known &&
		   !(IsInParallelMode() && needs_subtransaction(condition));
}

/* Is it about the values?  A cancel or a lack of memory must get through. */
static bool
is_catchable(CodeKind kind, int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_DATA_EXCEPTION:
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_INVALID_SCHEMA_NAME:
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
			return true;
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_OPERATOR_INTERVENTION:
		case ERRCODE_TRANSACTION_ROLLBACK:
			return false;
		default:
			return kind == CODE_USER;
	}
}

static void
begin_isolation(CodeKind kind)
{
	if (kind == CODE_USER)
		BeginInternalSubTransaction(NULL);
	else if (kind == CODE_BUILT_IN)
		CurrentResourceOwner =
			ResourceOwnerCreate(CurrentResourceOwner, "hivefdw pruning");
}

static void
end_isolation(CodeKind kind, ResourceOwner outer, bool succeeded)
{
	ResourceOwner inner = CurrentResourceOwner;

	if (kind == CODE_USER && succeeded)
		ReleaseCurrentSubTransaction();
	else if (kind == CODE_USER)
		RollbackAndReleaseCurrentSubTransaction();
	else if (kind == CODE_BUILT_IN)
	{
		Assert(ResourceOwnerGetParent(inner) == outer);
		ResourceOwnerRelease(inner, RESOURCE_RELEASE_BEFORE_LOCKS, succeeded,
							 false);
		ResourceOwnerRelease(inner, RESOURCE_RELEASE_LOCKS, succeeded, false);
		ResourceOwnerRelease(inner, RESOURCE_RELEASE_AFTER_LOCKS, succeeded,
							 false);
	}
	CurrentResourceOwner = outer;
	if (kind == CODE_BUILT_IN)
		ResourceOwnerDelete(inner);
}

/* Returns false only if the condition is known to reject the slot's values. */
static bool
may_hold(const PruneCondition *condition, ExprContext *econtext)
{
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	volatile bool result = true;

	/*
	 * A subquery's plan belongs to the query and could not be run again after
	 * an error, so its value is computed first and its errors are not caught.
	 */
	ExecSetParamPlanMulti(condition->params, econtext);

	begin_isolation(condition->kind);
	PG_TRY();
	{
		result = ExecQual(condition->state, econtext);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	end_isolation(condition->kind, owner, error == NULL);
	MemoryContextSwitchTo(memory);

	if (error != NULL && !is_catchable(condition->kind, error->sqlerrcode))
		ReThrowError(error);
	if (error == NULL && condition->lookup != NULL)
		return ExecQual(condition->lookup, econtext);
	return result;
}

static bool
all_may_hold(Pruner *pruner, int level)
{
	ListCell *cell;

	pruner->econtext->ecxt_scantuple = pruner->slot;
	foreach(cell, pruner->conditions[level])
	{
		if (!may_hold(lfirst(cell), pruner->econtext))
			return false;
	}
	return true;
}

static bool
accepts_partition(ListingFilter *filter, const Partition *partition, int level)
{
	Pruner *pruner = (Pruner *) filter;

	Assert(level < partition->nvalues);
	if (pruner->conditions[level] == NIL)
		return true;
	ResetExprContext(pruner->econtext);
	partition_column_values(partition, pruner->slot->tts_values,
							pruner->slot->tts_isnull);
	return all_may_hold(pruner, level);
}

static bool
accepts_file(ListingFilter *filter, const TableFile *file)
{
	Pruner *pruner = (Pruner *) filter;
	MemoryContext outer;

	ResetExprContext(pruner->econtext);
	outer = MemoryContextSwitchTo(pruner->econtext->ecxt_per_tuple_memory);
	table_file_values(pruner->table, file, pruner->slot->tts_values,
					  pruner->slot->tts_isnull);
	MemoryContextSwitchTo(outer);
	return all_may_hold(pruner, pruner->table->npartitions);
}

static bool
runs_subquery(const PruneCondition *condition, const ExprContext *econtext)
{
	int id = -1;

	while ((id = bms_next_member(condition->params, id)) >= 0)
	{
		if (econtext->ecxt_param_exec_vals[id].execPlan != NULL)
			return true;
	}
	return condition->lookup != NULL;
}

/* "tested" is the part of the clause whose errors are to be caught. */
static PruneCondition *
prepare_condition(Node *clause, Node *tested)
{
	PruneCondition *condition = palloc0(sizeof(PruneCondition));

	tested = copyObject(tested);
	fix_opfuncids(tested);
	condition->clause = clause;
	condition->state = ExecInitQual(list_make1(tested), NULL);
	condition->kind = classify_condition(tested);
	condition->params = executor_params(tested);
	return condition;
}

List *
prepare_subquery_conditions(List *conditions, PlanState *node)
{
	List *prepared = NIL;
	ListCell *cell;

	foreach(cell, conditions)
	{
		Node *clause = lfirst(cell);
		const SubPlan *subplan = find_subplan(clause);
		int nsubplans = list_length(node->subPlan);
		const PlanState *subquery;
		PruneCondition *condition;
		NullTest *sought;

		if (subplan == NULL)
			continue;

		/*
		 * The scan's own copy of the condition runs the same plan, and only
		 * one of the two would learn that a parameter has changed.
		 */
		subquery =
			list_nth(node->state->es_subplanstates, subplan->plan_id - 1);
		if (!bms_is_empty(subquery->plan->extParam))
			continue;

		sought = makeNode(NullTest);
		sought->arg = linitial(castNode(OpExpr, subplan->testexpr)->args);
		clause = copyObject(clause);
		fix_opfuncids(clause);
		condition = prepare_condition(clause, (Node *) sought);
		condition->lookup = ExecInitQual(list_make1(clause), node);

		/* A Gather above must not find the same plan below this node twice. */
		if (subplan->parallel_safe)
			node->subPlan = list_truncate(node->subPlan, nsubplans);
		prepared = lappend(prepared, condition);
	}
	return prepared;
}

static void
add_condition(Pruner *pruner, PruneCondition *condition)
{
	int level = condition_level(pruner->table, condition->clause);
	List **conditions = &pruner->conditions[level];
	bool has_subquery;

	Assert(level != NOT_IN_PATH);

	/* A subquery is not run for a path that another condition rules out. */
	has_subquery = runs_subquery(condition, pruner->econtext);
	if (has_subquery || condition->kind == CODE_USER)
		*conditions = lappend(*conditions, condition);
	else
		*conditions = lcons(condition, *conditions);

	if (level == pruner->table->npartitions)
		pruner->filter.accepts_file = accepts_file;
	else
	{
		pruner->filter.accepts_partition = accepts_partition;
		if (has_subquery || condition->kind != CODE_COMPARISON)
			pruner->filter.runs_user_code = true;
	}
}

ListingFilter *
pruner_create(const TableDesc *table, TupleDesc tupdesc, List *conditions,
			  List *prepared, KnownParams known, ExprContext *econtext)
{
	Pruner *pruner = palloc0(offsetof(Pruner, conditions) +
							 (table->npartitions + 1) * sizeof(List *));
	ListCell *cell;

	pruner->table = table;
	pruner->econtext = econtext;
	foreach(cell, conditions)
	{
		if (can_prune_now(lfirst(cell), known))
			add_condition(pruner,
						  prepare_condition(lfirst(cell), lfirst(cell)));
	}
	foreach(cell, prepared)
		add_condition(pruner, lfirst(cell));
	if (pruner->filter.accepts_partition == NULL &&
		pruner->filter.accepts_file == NULL)
		return NULL;

	/* The copy is not reference counted, so the slot needs no releasing. */
	pruner->slot =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(tupdesc), &TTSOpsVirtual);
	ExecStoreAllNullTuple(pruner->slot);
	return &pruner->filter;
}
