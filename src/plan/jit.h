/*
 * jit.h
 *		Keeps JIT compilation away from queries that it cannot speed up.
 */
#ifndef HIVEFDW_PLAN_JIT_H
#define HIVEFDW_PLAN_JIT_H

extern void install_jit_hook(void);

#endif /* HIVEFDW_PLAN_JIT_H */
