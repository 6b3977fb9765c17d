#include "custom/preamble.h"

#include "recipe/emit.h"

/* The dtypes among the pieces of a name, such as c64 and f32 in multiply_c64_f32. */
static ga_dtypes dtypes_in_name(ga_word name)
{
    ga_dtypes dtypes = ga_word_is(name, "from_half") ? GA_DTYPE_BIT(GA_F16) : 0;
    for (ga_word piece = {name.start, 0}; piece.start < ga_end_of(name);
         piece = (ga_word){ga_end_of(piece) + 1, 0}) {
        while (ga_end_of(piece) < ga_end_of(name) && *ga_end_of(piece) != '_')
            piece.length++;
        for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++)
            if (ga_word_is(piece, ga_device_name_of(dtype)))
                dtypes |= GA_DTYPE_BIT(dtype);
    }
    return dtypes;
}

static ga_dtypes dtypes_named_by(const ga_module *module)
{
    ga_dtypes dtypes = 0;
    for (ga_word token = ga_token_at(module->text.bytes); token.length;
         token = ga_token_after(token)) {
        const ga_dtypes more = ga_is_identifier(token) ? dtypes_in_name(token) & ~dtypes : 0;
        if (more && !ga_outline_declares(&module->outline, token))
            dtypes |= more;
    }
    return dtypes;
}

static bool may_clash(const ga_declaration *own)
{
    return own->kind != GA_DECLARED_TYPE && dtypes_in_name(own->name);
}

/* A built-in function whose name the program takes goes by another, also for those that call it. */
static void add_built_ins(ga_text *source, const ga_outline *outline, ga_dtypes dtypes)
{
    for (const ga_declaration *own = outline->v; own < outline->v + outline->count; own++)
        if (may_clash(own))
            ga_text_format(source, "#define %.*s built_in_%.*s\n", GA_SPELL(own->name),
                           GA_SPELL(own->name));
    ga_emit_dtypes(source, dtypes);
    for (const ga_declaration *own = outline->v; own < outline->v + outline->count; own++)
        if (may_clash(own))
            ga_text_format(source, "#undef %.*s\n", GA_SPELL(own->name));
}

void ga_write_preamble(ga_text *source, const ga_module *module, const ga_generics *generics,
                       bool has_fp64)
{
    ga_dtype bound[GA_MAX_KERNEL_LIST];
    ga_dtypes dtypes = dtypes_named_by(module) & (has_fp64 ? ~0U : ~GA_DTYPES_FP64);
    const ga_aliases aliases = module->aliases;
    for (int i = 0, generic = 0; i < aliases.n; i++) {
        bound[i] = aliases.v[i].dtype ? aliases.v[i].dtype : generics->v[generic++];
        dtypes |= GA_DTYPE_BIT(bound[i]);
    }
    if (dtypes)
        add_built_ins(source, &module->outline, dtypes);

    /* The type f16 is a float, and a pointer to that would stride wrongly. */
    for (int i = 0; i < aliases.n; i++) {
        const char *alias = aliases.v[i].name, *name = ga_device_name_of(bound[i]);
        ga_text_format(source, "typedef %s %s;\n#define OF_%s(name) name##_%s\n",
                       bound[i] == GA_F16 ? "half" : name, alias, alias, name);
    }
}
