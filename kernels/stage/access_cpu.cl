/* How a CPU reads and writes runs: a plain loop over many lanes, between memory and a private
 * array, which the compiler vectorises. A run that is not whole only ends early.
 *
 *   WRITE_RUN, WRITE_AXIS  the output's run
 *   WRITE_OP(name)         a helper of the output's dtype */

#define EXISTING(lane) (lane)
#define EACH_LANE for (index_t lane = 0; lane < (whole ? RUN : c.end); lane++)

#define FETCH(k, X, access)
#define READ(k, X) READ_AT(k, X, LANE_AT(k, lane))

#ifdef WRITE_RUN
INLINE void write(const stage *s, cursor c, const bool whole, const write_t *values)
{
    enum { RUN = WRITE_RUN, RUN_AXIS = WRITE_AXIS };
    EACH_LANE MEMORY(0, written_t)[LANE_AT(0, lane)] = WRITE_OP(pack)(values[lane]);
}
#endif
