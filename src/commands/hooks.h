/*
 * hooks.h
 *		Follows the DDL that concerns hivefdw's tables and servers.
 */
#ifndef HIVEFDW_HOOKS_H
#define HIVEFDW_HOOKS_H

extern void hooks_init(void);

#endif /* HIVEFDW_HOOKS_H */
