#include "custom/placeholders.h"

#include "base/error.h"
#include "base/integer.h"
#include "custom/token.h"

int ga_find_snippet(ga_snippets snippets, ga_word name)
{
    for (int i = 0; i < snippets.n; i++)
        if (*snippets.v[i].name == *name.start && ga_word_is(name, snippets.v[i].name))
            return i;
    return -1;
}

/* A path may hold any byte, but none may end the string or begin an escape or a trigraph. */
static void add_label(ga_text *program, const char *label)
{
    ga_text_add(program, "#line 1 \"");
    for (const char *at = label; *at; at++) {
        const bool is_plain = (unsigned char)*at >= ' ' && !strchr("\"\\?", *at);
        ga_text_append(program, is_plain ? at : "_", 1);
    }
    ga_text_add(program, "\"\n");
}

static ga_status fill(ga_text *program, ga_word name, ga_snippets fillings, const char *label,
                      int line)
{
    if (!name.length || *ga_end_of(name) != '}')
        return ga_fail(GA_ERR_FORMAT, "%s:%d: \"${\" must be followed by a name and \"}\"", label,
                       line);
    const int found = ga_find_snippet(fillings, name);
    if (found < 0)
        return ga_fail(GA_ERR_FORMAT, "%s:%d: `holes` has no text for ${%.*s}", label, line,
                       (int)ga_lesser(name.length, GA_MAX_KERNEL_NAME), name.start);
    ga_text_add(program, fillings.v[found].text);
    if (strchr(fillings.v[found].text, '\n'))
        ga_text_format(program, "\n#line %d\n", line);
    if (program->length > GA_MAX_KERNEL_TEXT)
        return ga_fail(GA_ERR_LIMIT, "with its holes filled, the program is over %d bytes long",
                       GA_MAX_KERNEL_TEXT);
    return GA_OK;
}

ga_status ga_add_filled(ga_text *program, const char *label, const char *text, ga_snippets fillings)
{
    text += ga_byte_order_mark_at(text);
    add_label(program, label);
    int line = 1;
    for (const char *placeholder; (placeholder = strstr(text, "${"));) {
        ga_text_append(program, text, (size_t)(placeholder - text));
        for (; text < placeholder; text++)
            line += *text == '\n';
        const ga_word name = ga_identifier_at(placeholder + 2);
        GA_TRY(fill(program, name, fillings, label, line));
        text = ga_end_of(name) + 1;
    }
    ga_text_add(program, text);
    ga_text_add(program, "\n\n"); /* two, in case the text ends with a backslash */
    return program->status;
}

ga_status ga_add_function(ga_text *program, const char *type, const ga_kernel_desc *desc)
{
    char label[GA_MAX_KERNEL_NAME + 16] = "params of ";
    memcpy(label + strlen(label), desc->name, strlen(desc->name));
    ga_text_format(program, "#line 1 \"%s\"\n%s %s(\n", label, type, desc->name);
    GA_TRY(ga_add_filled(program, label, desc->params, desc->holes));
    ga_text_add(program, ") {\n");
    GA_TRY(ga_add_filled(program, desc->name, desc->body, desc->holes));
    ga_text_add(program, "}\n");
    return program->status;
}

void ga_add_defines(ga_text *text, ga_snippets defines)
{
    ga_text_add(text, "#line 1 \"defines\"\n");
    for (int i = 0; i < defines.n; i++) /* the comment absorbs a last backslash */
        ga_text_format(text, "#define %s %s /**/\n", defines.v[i].name, defines.v[i].text);
}
