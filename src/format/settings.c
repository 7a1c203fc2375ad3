/*
 * settings.c
 *		The configuration parameters of the scan.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "format/settings.h"

#define KERNEL_AUTO (-1)
#define DEFAULT_MAX_LINE_SIZE (64 * 1024)

/* A record and a copy of one of its values must each fit in a palloc. */
#define LARGEST_MAX_LINE_SIZE (512 * 1024)

int scan_max_line_size = DEFAULT_MAX_LINE_SIZE;
int scan_split_size = 0;
static int chosen_kernel = KERNEL_AUTO;

Kernel
scan_kernel(void)
{
	return chosen_kernel == KERNEL_AUTO ? best_kernel() :
										  (Kernel) chosen_kernel;
}

static bool
check_kernel(int *value, void **extra, GucSource source)
{
	if (*value == KERNEL_AUTO || kernel_is_supported((Kernel) *value))
		return true;
	GUC_check_errdetail("This CPU cannot run that kernel.");
	return false;
}

void
define_scan_settings(void)
{
	static struct config_enum_entry kernels[NUM_KERNELS + 2] = {
		{"auto", KERNEL_AUTO}};

	for (int kernel = 0; kernel < NUM_KERNELS; kernel++)
		kernels[kernel + 1] =
			(struct config_enum_entry){kernel_name((Kernel) kernel), kernel};

	DefineCustomIntVariable(
		"hivefdw.max_line_size", "Sets the length of the longest record.",
		NULL, &scan_max_line_size, DEFAULT_MAX_LINE_SIZE, 1,
		LARGEST_MAX_LINE_SIZE, PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomEnumVariable("hivefdw.simd",
							 "Forces the instructions that find delimiters.",
							 "Meant for tests.  No choice changes an answer.",
							 &chosen_kernel, KERNEL_AUTO, kernels, PGC_USERSET,
							 GUC_NOT_IN_SAMPLE, check_kernel, NULL, NULL);
	DefineCustomIntVariable(
		"hivefdw.split_size",
		"Forces the size of the pieces that files are read in.",
		"Meant for tests.  No choice changes an answer.", &scan_split_size, 0,
		0, 64 * 1024 * 1024, PGC_USERSET, GUC_UNIT_BYTE | GUC_NOT_IN_SAMPLE,
		NULL, NULL, NULL);
}
