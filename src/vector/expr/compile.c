/*
 * compile.c
 *		From PostgreSQL's expression trees to VectorExprs.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "compat.h"
#include "vector/expr/node.h"

/*
 * An expression is compared with only so many others in search of its equal,
 * lest a generated query with thousands of terms take quadratic time.
 */
#define MAX_SHARED_EXPRS 256

/*
 * Each part of an expression takes some kilobytes, and so does each level on
 * the stack.  What is bigger or deeper than this is left to the interpreter.
 */
#define MAX_PARTS 4096
#define MAX_DEPTH 100

static VectorExpr *compile_part(Program *program, Expr *source);

Program *
program_create(PlanState *parent, Relation rel)
{
	Program *program = palloc0(sizeof(Program));

	program->parent = parent;
	program->econtext = CreateExprContext(parent->state);
	program->slot = ExecInitExtraTupleSlot(
		parent->state, RelationGetDescr(rel), &TTSOpsVirtual);
	ExecStoreAllNullTuple(program->slot);
	program->slot->tts_tableOid = RelationGetRelid(rel);
	program->econtext->ecxt_scantuple = program->slot;
	program->scan_memory = AllocSetContextCreate(
		CurrentMemoryContext, "hivefdw expressions", ALLOCSET_DEFAULT_SIZES);
	return program;
}

void
program_rescan(Program *program)
{
	ListCell *cell;

	foreach(cell, program->exprs)
	{
		VectorExpr *expr = lfirst(cell);

		expr->state = NULL;
		expr->memo = NULL;
	}
	MemoryContextReset(program->scan_memory);
}

void
program_set_batch(Program *program, Batch *batch)
{
	program->batch = batch;
	program->generation++;
}

void
program_forget(Program *program)
{
	program->generation++;
}

PlanState *
program_parent(const Program *program)
{
	return program->parent;
}

void
program_set_join(Program *program, TupleDesc desc, JoinedColumnReader reader,
				 void *arg)
{
	program->read_joined = reader;
	program->join = arg;
	program->joined_slot =
		ExecInitExtraTupleSlot(program->parent->state, desc, &TTSOpsVirtual);
	ExecStoreAllNullTuple(program->joined_slot);
	program->econtext->ecxt_innertuple = program->joined_slot;
}

void
program_expect_size(Program *program, Size size)
{
	program->has_long_values |= size > 1024;
}

int64
program_slow_values(const Program *program)
{
	return program->slow_values;
}

bool
expr_has_effects(Node *source)
{
	/* There is no telling what a subquery calls. */
	return contain_volatile_functions(source) || contain_subplans(source);
}

bool
expr_is_interpreted(const VectorExpr *expr)
{
	return expr->eval == eval_interpreted;
}

Oid
expr_type(const VectorExpr *expr)
{
	return expr->typid;
}

/* An expression that has nothing yet but space for its result. */
VectorExpr *
expr_allocate(Program *program, Oid typid)
{
	VectorExpr *expr = palloc0(sizeof(VectorExpr));

	expr->program = program;
	expr->typid = getBaseType(typid);
	expr->form = form_of_type(expr->typid);
	get_typlenbyval(expr->typid, &expr->typlen, &expr->typbyval);

	/* A numeric result needs room for the widest of its forms. */
	vector_init(&expr->result,
				expr->form == FORM_DECIMAL ? FORM_WIDE : expr->form,
				BATCH_ROWS);
	if (expr->form == FORM_DECIMAL)
		expr->dscales = palloc(BATCH_ROWS * sizeof(uint8));
	return expr;
}

static void
compile_args(VectorExpr *expr, EvalFunction eval, List *args)
{
	ListCell *cell;

	expr->eval = eval;
	expr->args = palloc(list_length(args) * sizeof(VectorExpr *));
	foreach(cell, args)
		expr->args[expr->nargs++] = compile_part(expr->program, lfirst(cell));
}

static const FunctionKernel *
find_kernel(const FunctionKernel *list, const VectorExpr *call, Oid funcid)
{
	while (list->run && list->funcid != funcid)
		list++;
	for (int arg = 0; list->constant_args >> arg; arg++)
	{
		if ((list->constant_args & (1 << arg)) &&
			!call->args[arg]->is_constant)
			return NULL;
	}
	return list->run ? list : NULL;
}

static void
find_kernels(VectorExpr *call, Oid funcid)
{
	static const FunctionKernel *const lists[] = {
		compare_kernels,  number_kernels,		   decimal_kernels,
		datetime_kernels, time_arithmetic_kernels, string_kernels,
		like_kernels};

	for (int i = 0; i < (int) lengthof(lists) && !call->kernel; i++)
		call->kernel = find_kernel(lists[i], call, funcid);
	call->wide_kernel = find_kernel(wide_kernels, call, funcid);
}

void
check_may_execute(Oid funcid, ObjectType type)
{
	AclResult result = compat_function_aclcheck(funcid, ACL_EXECUTE);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, type, get_func_name(funcid));
	InvokeFunctionExecuteHook(funcid);
}

static void
compile_call(VectorExpr *expr, Oid funcid, Oid collation, List *args)
{
	FmgrInfo *function;

	check_may_execute(funcid, OBJECT_FUNCTION);
	compile_args(expr, eval_call, args);
	expr->arg_values = palloc(expr->nargs * sizeof(Vector *));
	function = palloc0(sizeof(FmgrInfo));
	fmgr_info(funcid, function);
	fmgr_info_set_expr((Node *) expr->source, function);
	expr->fcinfo = palloc0(SizeForFunctionCallInfo(expr->nargs));
	InitFunctionCallInfoData(*expr->fcinfo, function, expr->nargs, collation,
							 NULL, NULL);
	expr->leakproof = get_func_leakproof(funcid);
	expr->bytewise =
		OidIsValid(collation) && get_collation_isdeterministic(collation);
	find_kernels(expr, funcid);
}

/*
 * Turn the WHEN of "CASE subject WHEN value" into a condition that stands
 * alone.  Returns NULL if the subject is not where the parser puts it.
 */
static Expr *
name_case_subject(Expr *test, Expr *subject)
{
	Expr *result = copyObject(test);
	Expr **place = &result;

	while (!IsA(*place, CaseTestExpr))
	{
		if (IsA(*place, OpExpr))
			place = (Expr **) &linitial(((OpExpr *) *place)->args);
		else if (IsA(*place, FuncExpr) && ((FuncExpr *) *place)->args != NIL)
			place = (Expr **) &linitial(((FuncExpr *) *place)->args);
		else if (IsA(*place, RelabelType))
			place = &((RelabelType *) *place)->arg;
		else
			return NULL;
	}
	*place = subject;
	return result;
}

/* The arguments are condition, value, condition, value, ..., default. */
static void
compile_case(VectorExpr *expr, CaseExpr *source)
{
	List *args = NIL;
	ListCell *cell;

	foreach(cell, source->args)
	{
		CaseWhen *when = lfirst_node(CaseWhen, cell);
		Expr *test = when->expr;

		if (source->arg)
			test = name_case_subject(test, source->arg);
		if (test == NULL)
			return;
		args = lappend(lappend(args, test), when->result);
	}
	compile_args(expr, eval_case, lappend(args, source->defresult));
}

static void
compile_coalesce(VectorExpr *expr, List *values)
{
	List *args = NIL;

	for (int i = 0; i < list_length(values) - 1; i++)
	{
		NullTest *test = makeNode(NullTest);

		test->arg = list_nth(values, i);
		test->nulltesttype = IS_NOT_NULL;
		args = lappend(lappend(args, test), test->arg);
	}
	compile_args(expr, eval_case, lappend(args, llast(values)));
}

static void
compile_nullif(VectorExpr *expr, NullIfExpr *source)
{
	Expr *value = linitial(source->args);
	Expr *test;

	if (!func_strict(source->opfuncid))
		return;
	test =
		make_opclause(source->opno, BOOLOID, false, value,
					  lsecond(source->args), InvalidOid, source->inputcollid);
	set_opfuncid((OpExpr *) test);
	compile_args(
		expr, eval_case,
		list_make3(test,
				   makeNullConst(source->opresulttype, -1, source->opcollid),
				   value));
}

/* Leaves expr->eval unset for what we have no node for. */
static void
compile_node(VectorExpr *expr)
{
	Expr *source = expr->source;

	switch (nodeTag(source))
	{
		case T_Var:
			if (((Var *) source)->varattno > 0)
				expr->eval = ((Var *) source)->varno == INNER_VAR ?
								 eval_joined :
								 eval_column;
			break;
		case T_FuncExpr:
		{
			FuncExpr *call = (FuncExpr *) source;

			compile_call(expr, call->funcid, call->inputcollid, call->args);
			break;
		}
		case T_OpExpr:
		{
			OpExpr *call = (OpExpr *) source;

			compile_call(expr, call->opfuncid, call->inputcollid, call->args);
			break;
		}
		case T_ScalarArrayOpExpr:
		{
			ScalarArrayOpExpr *test = (ScalarArrayOpExpr *) source;

			check_may_execute(test->opfuncid, OBJECT_FUNCTION);
			if (member_is_supported(test))
				compile_args(expr, eval_member, test->args);
			break;
		}
		case T_BoolExpr:
			compile_args(expr, is_notclause(source) ? eval_not : eval_and_or,
						 ((BoolExpr *) source)->args);
			break;
		case T_NullTest:
			if (!((NullTest *) source)->argisrow)
				compile_args(expr, eval_null_test,
							 list_make1(((NullTest *) source)->arg));
			break;
		case T_BooleanTest:
			compile_args(expr, eval_boolean_test,
						 list_make1(((BooleanTest *) source)->arg));
			break;
		case T_CaseExpr:
			compile_case(expr, (CaseExpr *) source);
			break;
		case T_CoalesceExpr:
			compile_coalesce(expr, ((CoalesceExpr *) source)->args);
			break;
		case T_NullIfExpr:
			compile_nullif(expr, (NullIfExpr *) source);
			break;
		default:
			break;
	}
}

static void
need_column(VectorExpr *expr, Var *var)
{
	expr->columns = list_append_unique_ptr(
		expr->columns, compile_part(expr->program, (Expr *) var));
}

static void
compile_interpreted(VectorExpr *expr)
{
	TupleDesc desc = expr->program->slot->tts_tupleDescriptor;
	ListCell *cell;

	foreach(cell, pull_var_clause((Node *) expr->source, 0))
	{
		Var *var = lfirst_node(Var, cell);

		if (var->varattno > 0)
			need_column(expr, var);

		/* A whole row takes all columns. */
		for (int i = 0; var->varattno == InvalidAttrNumber && i < desc->natts;
			 i++)
		{
			Form_pg_attribute column = TupleDescAttr(desc, i);

			if (!column->attisdropped)
				need_column(expr, makeVar(var->varno, column->attnum,
										  column->atttypid, column->atttypmod,
										  column->attcollation, 0));
		}
	}
	expr->eval = eval_interpreted;
	expr->interpreted = ExecInitExpr(expr->source, expr->program->parent);
}

/* Skip casts that change neither the bits of a value nor how we hold it. */
static Expr *
strip_relabeling(Expr *source)
{
	while (IsA(source, RelabelType))
	{
		Expr *arg = ((RelabelType *) source)->arg;
		Oid from = getBaseType(exprType((Node *) arg));
		Oid to = getBaseType(exprType((Node *) source));

		if (from != to && (form_of_type(from) != FORM_TEXT ||
						   form_of_type(to) != FORM_TEXT ||
						   from == BPCHAROID || to == BPCHAROID))
			break;
		source = arg;
	}
	return source;
}

static VectorExpr *
find_equal(const Program *program, const Expr *source)
{
	for (int i = Max(list_length(program->exprs) - MAX_SHARED_EXPRS, 0);
		 i < list_length(program->exprs); i++)
	{
		VectorExpr *other = list_nth(program->exprs, i);

		if (equal(other->source, source))
			return other;
	}
	return NULL;
}

static VectorExpr *
add_expr(Program *program, Expr *source, bool interpret)
{
	VectorExpr *expr = expr_allocate(program, exprType((Node *) source));

	expr->source = source;
	if (!interpret && !contain_var_clause((Node *) source))
	{
		expr->is_constant = true;
		expr->eval = eval_constant;
		if (!IsA(source, Const))
			expr->interpreted = ExecInitExpr(source, program->parent);
	}
	else if (!interpret && (program->depth < MAX_DEPTH || IsA(source, Var)))
	{
		program->depth++;
		compile_node(expr);
		program->depth--;
	}
	if (expr->eval == NULL)
		compile_interpreted(expr);

	program->exprs = lappend(program->exprs, expr);
	return expr;
}

/* For an expression that has no effects. */
static VectorExpr *
compile_part(Program *program, Expr *source)
{
	VectorExpr *expr;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	source = strip_relabeling(source);
	expr = find_equal(program, source);
	if (expr == NULL)
		return add_expr(program, source, false);

	/* It is used again.  Columns and constants remember their own results. */
	if (!expr->known_rows && !expr->is_constant && expr->eval != eval_column)
		expr->known_rows = palloc(sizeof(Selection));
	return expr;
}

static bool
has_too_many_parts(Node *node, int *count)
{
	return node != NULL &&
		   (++*count > MAX_PARTS ||
			expression_tree_walker(node, has_too_many_parts, count));
}

VectorExpr *
expr_compile(Program *program, Expr *source)
{
	int count = 0;

	if (expr_has_effects((Node *) source) ||
		has_too_many_parts((Node *) source, &count))
		return add_expr(program, source, true);
	return compile_part(program, source);
}

List *
expr_compile_list(Program *program, List *sources)
{
	List *exprs = NIL;
	ListCell *cell;

	foreach(cell, sources)
		exprs = lappend(exprs, expr_compile(program, lfirst(cell)));
	return exprs;
}
