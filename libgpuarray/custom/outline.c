#include "custom/outline.h"

#include "base/error.h"
#include "base/memory.h"

static ga_word between(const char *start, const char *end)
{
    return (ga_word){start, (int)(end - start)};
}

/* Reads up to the declaration's last token, and returns that. It gets no name unless it is a
 * function or a typedef. */
static ga_word read_declaration(ga_word token, ga_declaration *found, bool *is_cut_short)
{
    const char *start = token.start;
    ga_word previous = {start, 0};
    bool is_data = false;
    for (; token.length; previous = token, token = ga_code_token_after(token)) {
        const ga_word first = token;
        if (strchr("([{", *token.start))
            token = ga_closing_bracket(token);
        if (!token.length)
            *is_cut_short = true;

        if (*first.start == ';' || (*first.start == '{' && found->list.start)) {
            found->head = between(start, ga_end_of(previous));
            found->body = *first.start == '{' ? ga_end_of(first) : NULL;
            break;
        }
        if (*first.start == '=') {
            is_data = true;
        } else if (ga_word_is(first, "typedef")) {
            found->kind = GA_DECLARED_TYPE;
        } else if (found->kind == GA_DECLARED_TYPE) {
            if (ga_is_identifier(first) && !ga_word_is(first, "__attribute__"))
                found->name = first;
        } else if (ga_is_keyword(first, "kernel")) {
            found->kind = GA_DECLARED_KERNEL;
        } else if (*first.start == '(' && !is_data && ga_is_identifier(previous) &&
                   !ga_word_is(previous, "__attribute__")) {
            found->name = previous;
            found->list = between(ga_end_of(first), token.start);
        }
    }
    return token;
}

ga_status ga_outline_read(ga_outline *outline, const char *text)
{
    *outline = (ga_outline){0};
    for (ga_word token = ga_code_token_at(text); token.length; token = ga_code_token_after(token)) {
        ga_declaration found = {0};
        token = read_declaration(token, &found, &outline->is_cut_short);
        if (!found.name.length || !found.head.length)
            continue;
        ga_declaration *grown = ga_grow(outline->v, outline->count, sizeof found);
        if (!grown)
            return GA_ERR_MEMORY;
        outline->v = grown;
        outline->v[outline->count++] = found;
    }
    return GA_OK;
}

const ga_declaration *ga_outline_definition(const ga_outline *outline, ga_word name)
{
    for (int i = 0; i < outline->count; i++)
        if (outline->v[i].body && ga_words_equal(outline->v[i].name, name))
            return &outline->v[i];
    return NULL;
}

static int compare_names(const void *left, const void *right)
{
    const ga_word a = ((const ga_declaration *)left)->name;
    const ga_word b = ((const ga_declaration *)right)->name;
    return a.length != b.length ? a.length - b.length : memcmp(a.start, b.start, (size_t)a.length);
}

void ga_outline_sort(ga_outline *outline)
{
    if (outline->count > 0)
        qsort(outline->v, (size_t)outline->count, sizeof *outline->v, compare_names);
}

bool ga_outline_declares(const ga_outline *sorted, ga_word name)
{
    const ga_declaration wanted = {.name = name};
    return sorted->count > 0 &&
           bsearch(&wanted, sorted->v, (size_t)sorted->count, sizeof wanted, compare_names);
}
