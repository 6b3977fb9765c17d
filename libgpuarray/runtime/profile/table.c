#include "runtime/profile/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"

static const char full_bar[] = "####################";
enum { BAR_WIDTH = sizeof full_bar - 1 };

/* Twelve columns wide. "%f" would take its decimal point from the locale. */
static void write_decimal(FILE *stream, double value, int decimals)
{
    const long long unit = llround(pow(10, decimals));
    const long long units = llround(fmin(value * (double)unit, 1e18));
    fprintf(stream, " %*lld.%0*lld", 10 - decimals, units / unit, decimals, units % unit);
}

static void write_numbers(FILE *stream, const ga_profile_row *row, int64_t all_nanoseconds)
{
    const double nanoseconds = (double)row->nanoseconds;
    fprintf(stream, "%9" PRId64, row->count);
    write_decimal(stream, nanoseconds / 1e6, 3);
    write_decimal(stream, row->count ? nanoseconds / 1e3 / (double)row->count : 0, 1);
    if (row->bytes > 0 && row->nanoseconds > 0)
        write_decimal(stream, (double)row->bytes / nanoseconds, 2);
    else
        fprintf(stream, "%12s", "-");

    const double share = all_nanoseconds ? nanoseconds / (double)all_nanoseconds : 0;
    fprintf(stream, "  %3ld%% %-*.*s  ", lround(100 * share), BAR_WIDTH,
            (int)lround(BAR_WIDTH * share), full_bar);
}

static void write_row(FILE *stream, const ga_profile_row *row, int64_t all_nanoseconds)
{
    write_numbers(stream, row, all_nanoseconds);
    for (const unsigned char *c = (const unsigned char *)row->name; *c; c++)
        fputc(*c < ' ' || *c == 0x7f ? '?' : *c, stream);
    fputc('\n', stream);
}

bool ga_profile_write_table(const ga_profile *profile, FILE *stream)
{
    ga_profile_row total = {.name = "total"};
    for (int i = 0; i < profile->row_count; i++) {
        total.count += profile->rows[i].count;
        total.nanoseconds += profile->rows[i].nanoseconds;
        total.bytes += profile->rows[i].bytes;
    }

    fprintf(stream, "%9s%12s%12s%12s  %-*s  name\n", "count", "total ms", "each us", "GB/s",
            5 + BAR_WIDTH, "share of the time");
    for (int i = 0; i < profile->row_count; i++)
        write_row(stream, profile->ranking[i], total.nanoseconds);
    write_row(stream, &total, total.nanoseconds);
    if (profile->missing > 0)
        fprintf(stream, "%9" PRId64 " more had not been waited for, or could not be timed\n",
                profile->missing);
    return fflush(stream) == 0 && !ferror(stream);
}

ga_status ga_profile_print(const ga_profile *profile, FILE *stream)
{
    GA_ENTER();
    if (!profile)
        return ga_fail_null_argument("the profile");
    if (!stream)
        return ga_fail(GA_ERR_ARGUMENT, "the stream is NULL");
    if (ga_profile_write_table(profile, stream))
        return GA_OK;
    const ga_status status = ga_status_of_errno(errno);
    char cause[128] = "";
    strerror_r(errno, cause, sizeof cause);
    return ga_fail(status, "cannot write the table: %s", cause);
}
