/* A template: from the elements of an array in the layout LAYOUT to those of its axis.
 *
 *   FITTED  only as much of the room is in use as the axis is long */

#define enter_elements INSTANCE(enter_elements, LAYOUT)

#undef ELEMENT_COUNT
#if FITTED
#define ELEMENT_COUNT EXTENT(AXIS)
#else
#define ELEMENT_COUNT CAPACITY
#endif

/* The numbers of the array's elements that are in the axis. */
#undef FIRST_IN_AXIS
#if MOVED && !WRAPS
#define FIRST_IN_AXIS EXTENT(FIRST_ELEMENT)
#else
#define FIRST_IN_AXIS 0
#endif
#define END_IN_AXIS (FIRST_IN_AXIS + EXTENT(AXIS))

/* Moves a run from the start of its rows to an element, and narrows it to the axis, as clip does. A
 * run that wraps has a second part, with `turn` 1. A mirror image must be a run of one lane. */
INLINE int enter_elements(const stage *s, cursor *c, long element, const int run_axis, int turn)
{
#if AXIS < 0
    return 0;
#else
#if ELEMENT_STREAM >= 0
    *c = advance(s, *c, DIGIT_AXIS, element);
    long number = iota_at(s, *c, ELEMENT_STREAM);
    const long step = stride_of(s, ELEMENT_STREAM, run_axis);
#else
    *c = advance(s, *c, AXIS, element);
    const long number = element, step = run_axis == AXIS;
#endif
#if MIRRORS
    if (number > REAL_LENGTH / 2) {
        *c = advance(s, *c, AXIS, REAL_LENGTH - 2 * number);
        number = REAL_LENGTH - number;
    }
#endif
#if MOVED
    const long shift = turn * EXTENT(AXIS) - EXTENT(FIRST_ELEMENT);
#else
    const long shift = 0;
#endif
    *c = advance(s, *c, AXIS, shift);
    return MASKED ? clip(s, c, run_axis, number + shift, step, EXTENT(AXIS)) : 0;
#endif
}
