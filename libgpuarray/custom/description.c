#include "custom/description.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "custom/parameters.h"
#include "custom/placeholders.h"
#include "dispatch/spirv.h"
#include "layout/dtype.h"

/* ---- Checks ---- */

ga_status ga_check_name(const char *name, const char *field)
{
    if (!name)
        return ga_fail(GA_ERR_ARGUMENT, "a name is NULL in `%s`", field);
    if (strnlen(name, GA_MAX_KERNEL_NAME + 1) > GA_MAX_KERNEL_NAME)
        return ga_fail(GA_ERR_LIMIT, "a name in `%s` is over %d bytes long", field,
                       GA_MAX_KERNEL_NAME);
    if (!*name || name[ga_identifier_at(name).length])
        return ga_fail(GA_ERR_ARGUMENT, "\"%s\" in `%s` is not a C identifier", name, field);
    return GA_OK;
}

ga_status ga_check_list(const void *items, int count, int most, const char *field)
{
    if (count < 0 || (count > 0 && !items))
        return ga_fail(GA_ERR_ARGUMENT, "`%s` is not a list", field);
    if (count > most)
        return ga_fail(GA_ERR_LIMIT, "`%s` has %d entries, over the limit of %d", field, count,
                       most);
    return GA_OK;
}

/* A snippet may be repeated, as when two lists of helpers have been joined. */
static ga_status check_snippets(ga_snippets snippets, const char *field)
{
    GA_TRY(ga_check_list(snippets.v, snippets.n, GA_MAX_KERNEL_LIST, field));
    for (int i = 0; i < snippets.n; i++) {
        const ga_snippet *snippet = &snippets.v[i];
        GA_TRY(ga_check_name(snippet->name, field));
        if (!snippet->text)
            return ga_fail(GA_ERR_ARGUMENT, "the text of %s in `%s` is NULL", snippet->name, field);
        const int first = ga_find_snippet((ga_snippets){snippets.v, i}, ga_word_of(snippet->name));
        if (first >= 0 && strcmp(snippets.v[first].text, snippet->text) != 0)
            return ga_fail(GA_ERR_ARGUMENT, "`%s` gives %s two different texts", field,
                           snippet->name);
    }
    return GA_OK;
}

static ga_status check_defines(ga_snippets defines)
{
    GA_TRY(check_snippets(defines, "defines"));
    for (int i = 0; i < defines.n; i++)
        if (strpbrk(defines.v[i].text, "\r\n"))
            return ga_fail(GA_ERR_ARGUMENT, "the define %s has more than one line",
                           defines.v[i].name);
    return GA_OK;
}

static ga_status check_aliases(ga_aliases aliases)
{
    GA_TRY(ga_check_list(aliases.v, aliases.n, GA_MAX_KERNEL_LIST, "types"));
    for (int i = 0, generics = 0; i < aliases.n; i++) {
        const ga_alias *alias = &aliases.v[i];
        GA_TRY(ga_check_name(alias->name, "types"));
        bool is_taken = ga_is_type_name(ga_word_of(alias->name));
        for (int j = 0; j < i; j++)
            is_taken |= strcmp(alias->name, aliases.v[j].name) == 0;
        if (is_taken)
            return ga_fail(GA_ERR_ARGUMENT, "%s in `types` is a type's name already", alias->name);
        if (alias->dtype != GA_AUTO)
            GA_TRY(ga_dtype_check(alias->dtype));
        else if (++generics > GA_MAX_KERNEL_GENERICS)
            return ga_fail(GA_ERR_LIMIT, "`types` has over %d generic aliases",
                           GA_MAX_KERNEL_GENERICS);
    }
    return GA_OK;
}

static const char *fault_in_form(const ga_kernel_desc *desc)
{
    const bool has_text = desc->body || desc->source || desc->path;
    if (!has_text && !desc->spirv)
        return "needs one of `body`, `source`, `path` and `spirv`";
    if (desc->source && desc->path)
        return "has both a `source` and a `path`";
    if (desc->spirv && (has_text || desc->helpers.n || desc->defines.n || desc->holes.n ||
                        desc->types.n || desc->signatures || desc->debug))
        return "is in SPIR-V, which goes only with `params` and `defaults`";
    if (!desc->params && (desc->body || desc->spirv))
        return "needs `params`, which may be \"\"";
    if (desc->params && !desc->body && !desc->spirv)
        return "has `params` but no `body`: a kernel in a source declares its own";
    return NULL;
}

static ga_status check_description(const ga_kernel_desc *desc)
{
    GA_TRY(ga_check_name(desc->name, "name"));
    const char *fault = fault_in_form(desc);
    if (fault)
        return ga_fail(GA_ERR_ARGUMENT, "kernel %s %s", desc->name, fault);
    if (desc->spirv)
        return ga_spirv_check(desc->spirv, desc->spirv_size);
    GA_TRY(check_snippets(desc->helpers, "helpers"));
    GA_TRY(check_snippets(desc->holes, "holes"));
    GA_TRY(check_defines(desc->defines));
    return check_aliases(desc->types);
}

/* ---- The file ---- */

static ga_status read_text(ga_text *source, int file, const char *path)
{
    char block[4096];
    size_t length;
    do {
        const ssize_t count = ga_read_up_to(file, block, sizeof block);
        if (count < 0)
            return ga_fail_on_file("cannot read", path);
        length = (size_t)count;
        if (memchr(block, '\0', length))
            return ga_fail(GA_ERR_FORMAT, "\"%s\" is not text: it holds a zero byte", path);
        if (source->length + length > GA_MAX_KERNEL_TEXT)
            return ga_fail(GA_ERR_LIMIT, "\"%s\" is over %d bytes long", path, GA_MAX_KERNEL_TEXT);
        ga_text_append(source, block, length);
    } while (length == sizeof block && source->status == GA_OK);
    return source->status;
}

static ga_status read_file(ga_text *source, const char *path)
{
    const int file = GA_UNINTERRUPTED(open(path, O_RDONLY | O_CLOEXEC));
    if (file < 0)
        return ga_fail_on_file("cannot read", path);
    const ga_status status = read_text(source, file, path);
    close(file);
    return status;
}

ga_status ga_description_complete(ga_kernel_desc *desc, ga_text *file)
{
    GA_TRY(check_description(desc));
    if (desc->path) {
        GA_TRY(read_file(file, desc->path));
        desc->source = file->bytes;
    }
    return GA_OK;
}

/* ---- Identity ---- */

/* Each field follows its size, which keeps it from its neighbours. */
static void add_bytes(ga_text *identity, const void *bytes, size_t size)
{
    if (identity->status != GA_OK)
        return;
    if (identity->length + size > GA_MAX_KERNEL_TEXT) {
        identity->status = ga_fail(GA_ERR_LIMIT, "the kernel's description is over %d bytes long",
                                   GA_MAX_KERNEL_TEXT);
        return;
    }
    ga_text_append(identity, &size, sizeof size);
    ga_text_append(identity, size ? bytes : "", size);
}

static void add_string(ga_text *identity, const char *string)
{
    add_bytes(identity, string, string ? strnlen(string, GA_MAX_KERNEL_TEXT) + 1 : 0);
}

static void add_snippets(ga_text *identity, ga_snippets snippets)
{
    for (int i = 0; i < snippets.n; i++) {
        add_string(identity, snippets.v[i].name);
        add_string(identity, snippets.v[i].text);
    }
    add_string(identity, NULL);
}

ga_status ga_description_identify(ga_text *identity, const ga_kernel_desc *desc)
{
    add_string(identity, desc->params ? desc->name : NULL);
    add_string(identity, desc->params);
    add_string(identity, desc->body);
    add_string(identity, desc->source);
    add_string(identity, desc->path);
    add_string(identity, desc->debug ? "debug" : NULL);
    add_bytes(identity, desc->spirv, desc->spirv ? desc->spirv_size : 0);
    add_snippets(identity, desc->helpers);
    add_snippets(identity, desc->defines);
    add_snippets(identity, desc->holes);
    for (int i = 0; i < desc->types.n; i++) {
        add_string(identity, desc->types.v[i].name);
        add_bytes(identity, &desc->types.v[i].dtype, sizeof(ga_dtype));
    }
    return identity->status;
}
