/* A template: a statement that scans all the rows at once, an element at a time, as
 * scan/scan_cpu.cl does columns. */

INLINE void STATEMENT(const stage *s, row_context at, const value_t *values, value_t *results)
{
    state none, steps[ROWS];
    clear(&none);
    for (int row = 0; row < ROWS; row++)
        clear(&steps[row]);
    for (long element = 0; element < EXTENT(AXIS); element++) {
        value_t run[ROWS];
        move_across(values, element, run, ELEMENTS(value_t), false, false);
        for (int row = 0; row < ROWS; row++) {
            const partial next = partial_of(run[row]);
            run[row] = value_at(&none, &steps[row], next);
            carry_step(&steps[row], next);
        }
        move_across(results, element, run, ELEMENTS(value_t), false, true);
    }
}
