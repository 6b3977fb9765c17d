#include "custom/helpers.h"

#include "base/error.h"
#include "base/memory.h"
#include "custom/outline.h"
#include "custom/placeholders.h"

typedef struct search {
    ga_text *code;
    const ga_kernel_desc *desc;
    const ga_declaration *own[GA_MAX_KERNEL_LIST]; /* the program's function of a helper's name */
    bool is_reached[GA_MAX_KERNEL_LIST];
} search;

static ga_status add_named_in(search *all, const char *text, bool is_helper);

static ga_status add_helper(search *all, const ga_snippet *helper)
{
    ga_text filled = {0};
    ga_status status = ga_add_filled(&filled, helper->name, helper->text, all->desc->holes);
    if (status == GA_OK)
        status = add_named_in(all, filled.bytes, true);
    if (status == GA_OK)
        ga_text_add(all->code, filled.bytes);
    if (status == GA_OK && all->code->length > GA_MAX_KERNEL_TEXT)
        status =
            ga_fail(GA_ERR_LIMIT, "with their holes filled, the helpers are over %d bytes long",
                    GA_MAX_KERNEL_TEXT);
    ga_text_free(&filled);
    return status;
}

static ga_status add_named_in(search *all, const char *text, bool is_helper)
{
    for (ga_word token = ga_token_at(text); token.length; token = ga_token_after(token)) {
        const int found = ga_find_snippet(all->desc->helpers, token);
        if (found < 0 || all->is_reached[found] || (all->own[found] && !is_helper))
            continue;
        all->is_reached[found] = true;
        if (all->own[found])
            ga_text_format(all->code, "%.*s;\n", GA_SPELL(all->own[found]->head));
        else
            GA_TRY(add_helper(all, &all->desc->helpers.v[found]));
    }
    return all->code->status;
}

ga_status ga_add_helpers(ga_text *code, const ga_kernel_desc *desc, const char *program)
{
    search all = {code, desc, {0}, {0}};
    ga_outline outline;
    ga_status status = ga_outline_read(&outline, program);
    for (int i = 0; i < desc->helpers.n; i++)
        all.own[i] = ga_outline_definition(&outline, ga_word_of(desc->helpers.v[i].name));
    for (int i = 0; i < desc->defines.n && status == GA_OK; i++)
        status = add_named_in(&all, desc->defines.v[i].text, false);
    if (status == GA_OK)
        status = add_named_in(&all, program, false);
    free(outline.v);
    return status;
}
