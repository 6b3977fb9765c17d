#include "recipe/trial.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/integer.h"
#include "dispatch/dispatch.h"
#include "recipe/emit.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"
#include "support/support.h"

/* ---- The kernel ---- */

/* Not a case of a switch: Mesa would nest those, and llvmpipe crashes on branches so deep. */
static void write_case(ga_text *source, const trial *t, int number)
{
    char loads[TRIAL_OPERANDS][96];
    for (int i = 0; i < t->op->arity; i++) {
        const char *name = ga_device_name_of(t->signature.operands[i]);
        snprintf(loads[i], sizeof loads[i], "unpack_%s(*(global %s_stored *)(slot + %d))", name,
                 name, i * TRIAL_SIZE);
    }
    const char *result = ga_device_name_of(t->signature.result);
    ga_text_format(source, "if (trial == %d) *(global %s_stored *)(slot + %d) = pack_%s(", number,
                   result, TRIAL_OPERANDS * TRIAL_SIZE, result);
    ga_emit_call(source, t->op, &t->signature, (const char *[]){loads[0], loads[1], loads[2]});
    ga_text_add(source, ");\n");
}

static void write_kernel(ga_text *source, const trial *trials, int count)
{
    ga_dtypes dtypes = 0;
    for (int n = 0; n < count; n++) {
        dtypes |= GA_DTYPE_BIT(trials[n].signature.result);
        for (int i = 0; i < trials[n].op->arity; i++)
            dtypes |= GA_DTYPE_BIT(trials[n].signature.operands[i]);
    }
    if (dtypes & GA_DTYPES_FP64)
        need_fp64();
    ga_emit_dtypes(source, dtypes);
    ga_text_format(source,
                   "kernel void trials(global ulong2 *slots, global long *FAULT) {\n"
                   "const size_t trial = get_global_id(1);\n"
                   "global ulong2 *slot = slots + trial * %d + get_global_id(0);\n",
                   (TRIAL_OPERANDS + 1) * TRIAL_SIZE);
    for (int n = 0; n < count; n++)
        write_case(source, &trials[n], n);
    ga_text_add(source, "}\n");
}

static void copy_source(ga_text *source, const void *text)
{
    ga_text_add(source, text);
}

ga_status run_trials(ga_queue *queue, trial *trials, int count)
{
    ga_text source = {0};
    write_kernel(&source, trials, count);
    const ga_program_request request = {.key = source.bytes,
                                        .key_size = source.length,
                                        .entry = "trials",
                                        .write_source = copy_source,
                                        .subject = source.bytes};
    ga_program *program;
    assert_ok(ga_program_get(queue, &request, &program));

    const int64_t operand_bytes = sizeof trials->operands, result_bytes = sizeof trials->results;
    const int64_t bytes = operand_bytes + result_bytes;
    ga_buffer *slots = ga_buffer_new(queue, count * bytes);
    for (int n = 0; n < count; n++)
        assert_ok(ga_buffer_write(queue, slots, n * bytes, trials[n].operands, operand_bytes));
    const ga_argument arguments[] = {
        {GA_ARGUMENT_WRITE, .buffer = slots},
        {GA_ARGUMENT_WRITE, .buffer = ga_queue_fault_buffer(queue)},
    };
    const ga_grid grid = {2, {TRIAL_SIZE, (size_t)count}, {1, 1}};
    assert_ok(ga_dispatch(queue, program, &grid, arguments, GA_LENGTH(arguments), NULL));

    const ga_status status = ga_queue_finish(queue);
    for (int n = 0; n < count; n++)
        assert_ok(ga_buffer_read(queue, slots, n * bytes + operand_bytes, trials[n].results,
                                 result_bytes));
    ga_buffer_release(slots);
    ga_program_release(program);
    ga_text_free(&source);
    return status;
}

/* ---- Operands ---- */

enum { SPECIALS = 36 }; /* of any dtype or part: half as many magnitudes, with either sign */

static ga_value special_integer(ga_dtype dtype, int which)
{
    const uint64_t top = ga_dtype_highest(dtype);
    const uint64_t magnitudes[SPECIALS / 2] = {
        0, 1, 2, 3, 7, 8, 9, 15, 16, 31, 32, 39, 63, 64, top / 2, top - 1, top, top + 1,
    };
    return ga_value_unsigned(which % 2 ? -magnitudes[which / 2] : magnitudes[which / 2]);
}

static long double special_real(ga_dtype dtype, int which)
{
    /* The least subnormal, the least normal, epsilon, the greatest, and just past exp's range. */
    static const double limits[][5] = {
        {0x1p-24, 0x1p-14, 0x1p-10, 65504, 11.25},
        {FLT_TRUE_MIN, FLT_MIN, FLT_EPSILON, FLT_MAX, 89},
        {DBL_TRUE_MIN, DBL_MIN, DBL_EPSILON, DBL_MAX, 710},
    };
    const double *limit = limits[dtype - GA_F16];
    const double magnitudes[SPECIALS / 2] = {
        0,      1,      2,        3,   0.1,      0.5,      1.5,      2.5,      256,
        0x1p31, 0x1p63, INFINITY, NAN, limit[0], limit[1], limit[2], limit[3], limit[4],
    };
    return which % 2 ? -magnitudes[which / 2] : magnitudes[which / 2];
}

/* `which` picks a special value, or if negative a random one. Three in four of those are modest. */
static ga_value part_of(ga_dtype dtype, int which)
{
    const bool wide = random_below(4) == 0;
    if (dtype == GA_BOOL)
        return ga_value_bool(which < 0 ? random_below(2) : which % 2);
    if (ga_dtype_is_integer(dtype))
        return which >= 0
                   ? special_integer(dtype, which)
                   : ga_value_signed(wide ? (int64_t)random_bits() : random_below(200) - 100);
    const int exponent = (int)(wide ? random_below(80) - 40 : random_below(4));
    return ga_value_real(which >= 0 ? special_real(dtype, which) : ldexpl(random_real(), exponent));
}

/* The element's parts are numbered across its operands. */
static int special_for(int element, int part)
{
    if (element >= SPECIALS * SPECIALS)
        return -1;
    return part == 0   ? element % SPECIALS
           : part == 1 ? element / SPECIALS
                       : (int)random_below(SPECIALS);
}

void fill_operands(trial *t)
{
    for (int element = 0; element < TRIAL_SIZE; element++) {
        for (int i = 0, part = 0; i < t->op->arity; i++) {
            const ga_dtype dtype = t->signature.operands[i], real = ga_dtype_part(dtype);
            ga_value value = part_of(real, special_for(element, part++));
            if (dtype != real)
                value = ga_value_complex(value.re, part_of(real, special_for(element, part++)).re);
            t->operands[i][element] = ga_number_of(dtype, value);
        }
    }
}
