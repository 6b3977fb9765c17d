/* A template: a statement that runs the generated `phase` on every element of the rows. Where
 * memory is fast along the rows, its runs lie along them, and blocks of the arrays are transposed
 * on their way in and out. Otherwise a run is one element of every row.
 *
 *   PHASE_KIND                     what becomes of its values
 *   ACROSS                         its runs lie across the rows
 *   PLANAR_INPUTS, PLANAR_OUTPUTS  a complex run has its real parts first */

#undef RESULTS
#undef STATES
#undef PASS_STATES
#if PHASE_KIND == KEEPS
#define RESULTS PHASE_OUTPUTS
#elif PHASE_KIND == SERIAL
#define RESULTS(X) X(0, RESULT_DTYPE)
#else
#define RESULTS(X)
#endif
#if PHASE_KIND == FOLDS
#define STATES , state *states
#define PASS_STATES(first) , states + (first)
#else
#define STATES
#define PASS_STATES(first)
#endif

/* Arrays may share a cell, so these are not restricted. */
#define ARRAY_IN(k, X) , const X *input##k
#define ARRAY_OUT(k, X) , X *output##k
#define ARRAYS PHASE_INPUTS(ARRAY_IN) PHASE_ROW_INPUTS(ARRAY_IN) RESULTS(ARRAY_OUT) STATES

#define AS_GIVEN(k, X) , input##k
#define AS_WANTED(k, X) , output##k
#define DECLARE_TERMS(k, X) X terms##k[PHASE_RUN];
#define TO_TERMS(k, X) , terms##k
#define RUN_PHASE(c, TO) \
    phase(s, c, whole PHASE_INPUTS(AS_GIVEN) PHASE_ROW_INPUTS(AS_GIVEN) PHASE_OUTPUTS(TO))

#define compute_run OF_STATEMENT(compute_run)
#define compute_clipped OF_STATEMENT(compute_clipped)
#define compute_mirrored OF_STATEMENT(compute_mirrored)
#define absorb_run OF_STATEMENT(absorb_run)

#if PHASE_KIND >= SERIAL
INLINE void absorb_run(const stage *s, cursor c,
                       const bool whole PHASE_INPUTS(ARRAY_IN) PHASE_ROW_INPUTS(ARRAY_IN),
                       state *states)
{
    enum { RUN = PHASE_RUN };
    PHASE_OUTPUTS(DECLARE_TERMS)
    RUN_PHASE(c, TO_TERMS);
    EACH_LANE
#if HAS_POSITIONS
        absorb(&states[lane], terms0[lane], terms1[lane]);
#else
        absorb(&states[lane], terms0[lane], 0);
#endif
}
#endif

INLINE void compute_run(const stage *s, cursor c, const bool whole ARRAYS)
{
    enum { RUN = PHASE_RUN };
#if PHASE_KIND == KEEPS
    RUN_PHASE(c, AS_WANTED);
#elif PHASE_KIND == STORES
    PHASE_OUTPUTS(DECLARE_TERMS)
    RUN_PHASE(c, TO_TERMS);
    write(s, c, whole, terms0);
#elif PHASE_KIND == FOLDS
    absorb_run(s, c, whole PHASE_INPUTS(AS_GIVEN) PHASE_ROW_INPUTS(AS_GIVEN), states);
#else
    state totals[RUN];
    EACH_LANE
        clear(&totals[lane]);
    for (index_t number = 0; number < EXTENT(SERIAL_AXIS); number++)
        absorb_run(s, advance(s, c, SERIAL_AXIS, number),
                   whole PHASE_INPUTS(AS_GIVEN) PHASE_ROW_INPUTS(AS_GIVEN), totals);
    EACH_LANE
        output0[lane] = result_of(&totals[lane]);
#endif
}

#define SKIP(run, X, planar) (X *)((uchar *)run + first * (sizeof(X) / (planar ? vec_step(X) : 1)))
#define FROM_FIRST(k, X) , SKIP(input##k, X, PLANAR_INPUTS)
#define TO_FIRST(k, X) , SKIP(output##k, X, PLANAR_OUTPUTS)
#define CLEAR_RUN(k, X) __builtin_memset(output##k, 0, PHASE_RUN * sizeof(X));

#if MIRRORS
/* Mirror images run backwards through memory, so they go a lane at a time. */
INLINE void compute_mirrored(const stage *s, cursor start, long element ARRAYS)
{
    RESULTS(CLEAR_RUN)
#if !MASKED && !MOVED
    /* Most runs are mirror images throughout. A lane that is its own can only be at an end. */
    const long step = stride_of(s, ELEMENT_STREAM, PHASE_AXIS);
    const long least = iota_at(s, advance(s, start, DIGIT_AXIS, element), ELEMENT_STREAM);
    if (least > REAL_LENGTH / 2 && !is_own_mirror(least, REAL_FACTOR) &&
        !is_own_mirror(least + (start.end - 1) * step, REAL_FACTOR)) {
        cursor c = start;
        enter_elements(s, &c, element, PHASE_AXIS, 0);
        c.end = 1;
        for (int first = 0; first < start.end; first++)
            compute_run(s, advance(s, advance(s, c, PHASE_AXIS, first), AXIS, -2 * step * first),
                        false PHASE_INPUTS(FROM_FIRST) PHASE_ROW_INPUTS(AS_GIVEN)
                            RESULTS(TO_FIRST));
        return;
    }
#endif
    for (int first = 0; first < start.end; first++) {
        cursor lane = advance(s, start, PHASE_AXIS, first);
        const long number = iota_at(s, advance(s, lane, DIGIT_AXIS, element), ELEMENT_STREAM);
        lane.end = PHASE_KIND != STORES || number <= REAL_LENGTH / 2 ||
                   !is_own_mirror(number, REAL_FACTOR);
        for (int turn = 0; turn <= WRAPS; turn++) {
            cursor c = lane;
            enter_elements(s, &c, element, PHASE_AXIS, turn);
            if (c.end == 1)
                compute_run(s, c,
                            false PHASE_INPUTS(FROM_FIRST) PHASE_ROW_INPUTS(AS_GIVEN)
                                RESULTS(TO_FIRST));
        }
    }
}
#endif

/* Lanes that are masked or missing give zeros. */
INLINE void compute_clipped(const stage *s, cursor start, long element ARRAYS)
{
#if MIRRORS
    const cursor last = advance(s, start, PHASE_AXIS, start.end - 1);
    if (iota_at(s, advance(s, last, DIGIT_AXIS, element), ELEMENT_STREAM) > REAL_LENGTH / 2) {
        compute_mirrored(
            s, start, element PHASE_INPUTS(AS_GIVEN) PHASE_ROW_INPUTS(AS_GIVEN) RESULTS(AS_WANTED));
        return;
    }
#endif
    for (int turn = 0; turn <= WRAPS; turn++) {
        cursor c = start;
        const int first = enter_elements(s, &c, element, PHASE_AXIS, turn);
        if (c.end == PHASE_RUN) {
            compute_run(s, c,
                        true PHASE_INPUTS(AS_GIVEN) PHASE_ROW_INPUTS(AS_GIVEN) RESULTS(AS_WANTED)
                            PASS_STATES(0));
            return;
        }
        if (turn == 0) {
            RESULTS(CLEAR_RUN)
        }
        if (c.end > 0)
            compute_run(s, c,
                        false PHASE_INPUTS(FROM_FIRST) PHASE_ROW_INPUTS(AS_GIVEN) RESULTS(TO_FIRST)
                            PASS_STATES(first));
    }
}

#if AXIS < 0

INLINE void STATEMENT(const stage *s, row_context at ARRAYS)
{
    compute_clipped(s, find_rows(s, at),
                    0 PHASE_ROW_INPUTS(AS_GIVEN) RESULTS(AS_WANTED) PASS_STATES(0));
}

#elif ACROSS

#define TAKE_ACROSS(k, X)          \
    ALIGNED_ARRAY(X, in##k, ROWS); \
    move_across(input##k, element, in##k, ELEMENTS(X), PLANAR_INPUTS, false);
#define DECLARE_ACROSS(k, X) ALIGNED_ARRAY(X, out##k, ROWS);
#define GIVE_ACROSS(k, X) \
    move_across(output##k, element, out##k, ELEMENTS(X), PLANAR_OUTPUTS, true);
#define IN_RUN(k, X) , in##k
#define OUT_RUN(k, X) , out##k

INLINE void STATEMENT(const stage *s, row_context at ARRAYS)
{
    const cursor rows = find_rows(s, at);
    for (long element = 0; element < ELEMENT_COUNT; element++) {
        PHASE_INPUTS(TAKE_ACROSS)
        RESULTS(DECLARE_ACROSS)
        compute_clipped(s, rows,
                        element PHASE_INPUTS(IN_RUN) PHASE_ROW_INPUTS(AS_GIVEN) RESULTS(OUT_RUN)
                            PASS_STATES(element * ROWS));
        RESULTS(GIVE_ACROSS)
    }
}

#else

#define TAKE_ALONG(k, X)                                                                       \
    ALIGNED_ARRAY(X, in##k, LANES *PHASE_RUN);                                                 \
    move_along(input##k, bundle, element, count, in##k, PHASE_RUN, ELEMENTS(X), PLANAR_INPUTS, \
               false);
#define DECLARE_ALONG(k, X) ALIGNED_ARRAY(X, out##k, LANES *PHASE_RUN);
#define GIVE_ALONG(k, X)                                                                          \
    move_along(output##k, bundle, element, count, out##k, PHASE_RUN, ELEMENTS(X), PLANAR_OUTPUTS, \
               true);
#define IN_LANE(k, X) , in##k + lane *PHASE_RUN
#define OUT_LANE(k, X) , out##k + lane *PHASE_RUN
#define OF_ROW(k, X) , input##k + row

INLINE void STATEMENT(const stage *s, row_context at ARRAYS)
{
    const cursor rows = find_rows(s, at);
    EACH_BUNDLE(bundle, rows)
        for (long element = 0; element < ELEMENT_COUNT; element += PHASE_RUN) {
            const int count = LESSER(ELEMENT_COUNT - element, PHASE_RUN);
            PHASE_INPUTS(TAKE_ALONG)
            RESULTS(DECLARE_ALONG)
            NO_UNROLL
            for (int lane = 0; lane < LANES; lane++) {
                const int row = bundle * LANES + lane;
                cursor c = advance(s, rows, ROW_AXIS, row);
                c.end = row < rows.end ? count : 0;
                compute_clipped(
                    s, c, element PHASE_INPUTS(IN_LANE) PHASE_ROW_INPUTS(OF_ROW) RESULTS(OUT_LANE));
            }
            RESULTS(GIVE_ALONG)
        }
}

#endif
