#pragma once

/* The most of an array that the host holds as it loads or saves: a whole number of any elements. */
enum { GA_PIECE_BYTES = 4 << 20 };
