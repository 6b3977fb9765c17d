#pragma once

/* Of at least one number, and no NaN. It leaves them in ascending order. */
double ga_sort_to_median(double *numbers, int count);
