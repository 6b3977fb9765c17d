/* The compact emitter: a scatter of a mask's chosen elements to their ranks.
 *
 * The map emitter would visit every element to ask for its rank. This one walks the mask's set bits
 * instead, so it reads only the elements that are chosen. It takes the form that
 * array/ops/select.c makes: GA_OP_RANK of each element in C order, with the output's size as its
 * room, and its first two operands read from vectors. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"

enum { CPU_ITEM_WORDS = 1024 };

static int rank_value(const ga_stage *stage)
{
    return stage->instructions[stage->stores[0].value].operands[0];
}

static const ga_instruction *operand_of_rank(const ga_stage *stage, int operand)
{
    return &stage->instructions[stage->instructions[rank_value(stage)].operands[operand]];
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    const bool scatters = stage->instructions[stage->stores[0].value].kind == GA_DO_WRITE_AT;
    const ga_op *op = scatters ? stage->instructions[rank_value(stage)].op : NULL;
    const bool accepts = op && op->id == GA_OP_RANK &&
                         operand_of_rank(stage, 0)->kind == GA_DO_READ_AT &&
                         operand_of_rank(stage, 2)->kind == GA_DO_IOTA;
    return accepts ? NULL : "it is no selection by a mask";
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    const int rank = rank_value(stage), result = stage->stores[0].value;
    const int order = operand_of_rank(stage, 2)->source;
    ga_stage_keep_streams(stage, ga_stage_streams_of(stage, rank, result) | GA_BIT(order));
    ga_stage_canonicalise_axes(stage, order, GA_ROLE_BIT(GA_ROLE_KEPT));
    const int64_t elements = ga_stage_size(stage, GA_ROLE_KEPT),
                  words = ga_divide_up(elements, GA_MASK_WORD_BITS);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "compact"));
    const bool on_gpu = ga_builder_is_for_gpu(&builder);
    const int64_t fitting =
        ga_sure_local_bytes(planner->traits) / (GA_MASK_WORD_BITS * (int64_t)sizeof(uint16_t));
    const int group =
        on_gpu ? ga_group_size(planner->traits, (int)ga_lesser(GA_GROUP_SIZE, fitting)) : 1;
    const int span = on_gpu ? group : CPU_ITEM_WORDS;
    for (int operand = 0; operand < 2; operand++) {
        const int stream = operand_of_rank(stage, operand)->source;
        stage->streams[stream].bytes =
            (double)words * (double)ga_dtype_bytes(stage->streams[stream].dtype);
        ga_builder_reads(&builder, operand ? "ENDS_STREAM" : "WORDS_STREAM", stream);
    }
    ga_builder_define(&builder, "SPAN", span);
    ga_builder_parameter(&builder, "WORD_COUNT", words);
    ga_builder_parameter(&builder, "ELEMENT_COUNT", elements); /* only for the index width */
    ga_builder_parameter(&builder, "ROOM", stage->stores[0].places);
    ga_builder_specialise_strides(&builder, stage->rank - 1, stage->rank - 1);
    const int element = stage->instructions[result].operands[2];
    ga_builder_load(&builder, ga_phase_of(element, 1, 0));
    ga_builder_phase(&builder,
                     &(ga_phase){"store", "STORE", .run = 1, .input_count = 2, .output_count = 1,
                                 .inputs = {rank, element}, .outputs = {result}});
    ga_builder_include_styled(&builder, ga_cl_scatter_compact_gpu, ga_cl_scatter_compact_cpu);
    return ga_builder_finish(&builder, ga_divide_up(words, span), group,
                             "selection from %" PRId64 " elements", elements);
}

const ga_emitter ga_compact_emitter = {refuses, plan};
