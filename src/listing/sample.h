/*
 * sample.h
 *		Estimates what a listing would hold from a sample of the directories.
 */
#ifndef HIVEFDW_LISTING_SAMPLE_H
#define HIVEFDW_LISTING_SAMPLE_H

#include "listing/filter.h"

typedef struct ListingEstimate
{
	double nfiles;
	double bytes;
	double compressed_bytes; /* the part of "bytes" in compressed files */
	TableFile *largest;		 /* of the files in the sample; or NULL */
} ListingEstimate;

/*
 * This reports no bad names, and holds no lock while it walks.  "likely" is
 * the location of a partition that the filter probably singles out, or "".  If
 * it exists, nothing outside it is looked at.
 */
extern ListingEstimate estimate_listing(const TableDesc *table, Store *store,
										ListingFilter *filter,
										const char *likely);

#endif /* HIVEFDW_LISTING_SAMPLE_H */
