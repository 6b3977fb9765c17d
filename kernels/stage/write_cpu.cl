/* A template: writes runs to one stream.
 *
 *   WRITER                 the number of this instance
 *   WRITE_STREAM           the stream
 *   WRITE_DTYPE            its dtype
 *   WRITE_RUN, WRITE_AXIS  its runs
 *   STREAMING              it is too large to stay in the cache */

#define write INSTANCE(write, WRITER)
#define written_t OP_JOIN(WRITE_DTYPE, _stored)
#define pack_written OP_JOIN(pack_, WRITE_DTYPE)

INLINE void write(const stage *s, cursor c, const bool whole, const WRITE_DTYPE *values)
{
    enum { RUN = WRITE_RUN, RUN_AXIS = WRITE_AXIS };
    global written_t *out = MEMORY(WRITE_STREAM, written_t);
    if (STREAMING && sizeof(WRITE_DTYPE) == sizeof(written_t) &&
        stride_of(s, WRITE_STREAM, RUN_AXIS) == 1 &&
        write_past_cache((global uchar *)(out + c.at[WRITE_STREAM]), (const uchar *)values,
                         (whole ? RUN : c.end) * sizeof(written_t)))
        return;
    EACH_LANE
        out[LANE_AT(WRITE_STREAM, lane)] = pack_written(values[lane]);
}
