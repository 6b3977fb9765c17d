/* A template: writes runs to one stream.
 *
 *   WRITER                 the number of this instance
 *   WRITE_STREAM           the stream
 *   WRITE_DTYPE            its dtype
 *   WRITE_RUN, WRITE_AXIS  its runs
 *   WRITE_ALIGNED          whole runs are consecutive and aligned */

#define write INSTANCE(write, WRITER)
#define written_t OP_JOIN(WRITE_DTYPE, _stored)
#define pack_written OP_JOIN(pack_, WRITE_DTYPE)

INLINE void write(const stage *s, cursor c, const bool whole, const WRITE_DTYPE *values)
{
    enum { RUN = WRITE_RUN, RUN_AXIS = WRITE_AXIS };
    global written_t *out = MEMORY(WRITE_STREAM, written_t);
    RUN_OF(written_t) run;
    EACH_LANE
        run.lanes[lane] = pack_written(values[lane]);

    if (whole && WRITE_ALIGNED) {
        MOVE_ALIGNED(run, out + c.at[WRITE_STREAM], TO_MEMORY)
    } else {
        EACH_LANE {
            if (whole || (lane >= c.first && lane < c.end))
                out[LANE_AT(WRITE_STREAM, lane)] = run.lanes[lane];
        }
    }
}
