/* What a plan says of a row program. */
#include <inttypes.h>

#include "engine/reduce/reducer.h"
#include "engine/row/writer.h"

static const char *core_name(const ga_row_program *program, const ga_statement *statement)
{
    const ga_core *core = &program->stage->cores[ga_larger(statement->subject, 0)];
    if (statement->kind == GA_ROW_FFT)
        return ga_core_is_real(program->stage, core) ? "real fft" : "fft";
    if (statement->kind == GA_ROW_EXCHANGE)
        return statement->input_count > 1 ? "shuffle" : NULL;
    return statement->kind == GA_ROW_KEEP || statement->kind == GA_ROW_STORE ||
                   statement->kind == GA_ROW_FINISH
               ? NULL
               : ga_reducer_name(core);
}

void ga_describe_rows(const ga_row_program *program, ga_text *text)
{
    const ga_stage *stage = program->stage;
    const ga_statement *longest = program->statements;
    for (const ga_statement *s = program->statements;
         s < program->statements + program->statement_count; s++) {
        const char *name = core_name(program, s);
        if (name)
            ga_text_format(text, "%s%s%s%s", text->length ? ", " : "",
                           s->kind == GA_ROW_SCAN ? "cumulative " : "", name,
                           s->kind == GA_ROW_FOLD ? " over rows" : "");
        if (longest->kind != GA_ROW_FFT &&
            (s->kind == GA_ROW_FFT || longest->layout.axis == GA_NONE))
            longest = s;
    }

    const ga_row_layout *layout = &longest->layout;
    const ga_row_transform *transform = &program->transforms[layout->transform];
    ga_text_format(text, " of %" PRId64 " %s of ", program->fold.rows,
                   program->is_plane ? "planes" : "rows");
    if (program->is_plane)
        ga_text_format(text, "%" PRId64 " x ", stage->shape[layout->line_axis]);
    if (longest->kind != GA_ROW_FFT) {
        ga_text_format(text, "%" PRId64, stage->shape[layout->axis]);
        return;
    }
    const ga_fft_passes *passes = &transform->passes;
    ga_text_format(text, "%d%s, %s", passes->length,
                   passes->rows > 1       ? " in twins"
                   : transform->has_pairs ? " pairs"
                                          : "",
                   passes->size > passes->length ? "Bluestein" : "radices");
    for (int k = 0; k < ga_fft_pass_count(passes); k++)
        ga_text_format(text, k ? " x %d" : " %d", passes->radices[k]);
}
