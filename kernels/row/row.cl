/* A row program: work on rows, or on small planes, that stay on the chip from load to store. The
 * kernel's body is generated, and calls one statement a line. A statement is an instance of a
 * template here or in fft/, named STATEMENT, which takes its input arrays and then its outputs.
 *
 * The stage's axes up to ROW_AXIS count as one flat axis of rows. The later ones run along the
 * rows, one for each extent, and a layout says where an array keeps the elements of one of those.
 *
 *   ROWS         the rows, or planes, of a work-group
 *   FOLD_AXIS    if not -1, the group takes the rows along it in turn
 *   FOLD_STREAM  if not -1, an iota of those rows, of which only FOLD_LIMIT exist
 *   DIGIT_AXIS   in a sweep of a long transform, the axis of its points
 *
 * A layout's defines are:
 *
 *   AXIS            its axis, or -1 if it has one value for each row
 *   CAPACITY        the elements that it has room for, in runs of LAYOUT_RUN
 *   MOVED           the axis's element k is number FIRST_ELEMENT + ELEMENT_STEP * k among those,
 *   WRAPS           and that is modulo the axis's extent
 *   MASKED          some of the room holds no element of the axis
 *   ELEMENT_STREAM  if not -1, the room is one line of a long transform. This iota then gives the
 *                   numbers of its elements in the whole row, as a cursor moves along DIGIT_AXIS
 *   MIRRORS         those are frequencies of a real signal of REAL_LENGTH, and each past the middle
 *                   stands for its mirror image. Lines that begin at a multiple of half of
 *                   REAL_FACTOR have that image already */

/* What becomes of a phase's values. */
#define KEEPS 0  /* they are held in arrays */
#define STORES 1 /* the one value is written */
#define SERIAL 2 /* it is reduced along SERIAL_AXIS, into an array */
#define FOLDS 3  /* it goes into an array of states */

#define OF_STATEMENT(name) OP_JOIN(name##_, STATEMENT_ID)
#define phase OF_STATEMENT(phase)

#define EACH_FOLD_STEP(at) \
    NO_UNROLL              \
    for (; at.fold_step == 0 || at.fold_step < EXTENT(FOLD_AXIS); at.fold_step++)

/* Whether a line of a real signal's frequencies holds their mirror images too. */
INLINE bool is_own_mirror(index_t first, const int factor)
{
    return first % factor == 0 || 2 * (first % factor) == factor;
}
