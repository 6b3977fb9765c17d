#include "array/scope.h"

#include <inttypes.h>

#include "array/handle.h"
#include "base/error.h"
#include "base/memory.h"

/* Its address also stands for the thread. */
static _Thread_local ga_frame *innermost;

/* Ids are never reused, so a stale scope matches no frame. 0 is a scope that failed to begin. */
static _Atomic uint64_t last_id;

void ga_scope_join(ga_array *a)
{
    ga_frame *frame = innermost;
    a->membership.frame = frame;
    if (!frame)
        return;
    a->membership.next = frame->handles;
    a->membership.link = &frame->handles;
    if (frame->handles)
        frame->handles->membership.link = &a->membership.next;
    frame->handles = a;
}

ga_status ga_scope_leave(ga_array *a)
{
    ga_membership *membership = &a->membership;
    if (!membership->frame)
        return GA_OK;
    if (membership->frame->thread != &innermost)
        return ga_fail(GA_ERR_ARGUMENT, "the array belongs to a scope of another thread, which "
                                        "must ga_keep it before handing it over");
    *membership->link = membership->next;
    if (membership->next)
        membership->next->membership.link = membership->link;
    membership->frame = NULL;
    return GA_OK;
}

ga_scope ga_scope_begin_in(ga_frame *frame)
{
    *frame = (ga_frame){
        .outer = innermost,
        .thread = &innermost,
        .id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1,
    };
    ga_failures_begin(&frame->outer_failure);
    innermost = frame;
    return (ga_scope){frame->id};
}

ga_scope ga_scope_begin(void)
{
    GA_ENTER();
    /* This one must not fail: there would be no other to free its handles. */
    static _Thread_local ga_frame outermost;
    if (!innermost)
        return ga_scope_begin_in(&outermost);

    ga_frame *frame = ga_reallocate(NULL, 1, sizeof *frame);
    if (!frame)
        return (ga_scope){0};
    const ga_scope scope = ga_scope_begin_in(frame);
    frame->on_heap = true;
    return scope;
}

static ga_status check_open(ga_scope s)
{
    if (s.id == 0)
        return ga_fail_null_argument("the scope");
    for (const ga_frame *frame = innermost; frame; frame = frame->outer)
        if (frame->id == s.id)
            return GA_OK;
    return ga_fail(GA_ERR_ARGUMENT, "scope %" PRIu64 " has ended, or is another thread's", s.id);
}

/* Ends the scopes from the innermost out to an open one, and returns their first failure. A
 * thread's ids rise inwards. */
static ga_status end_scopes(ga_scope s, bool passes_up)
{
    ga_status first = GA_OK;
    while (innermost && innermost->id >= s.id) {
        ga_frame *frame = innermost;
        while (frame->handles)
            ga_free(frame->handles);
        first = ga_failures_end(&frame->outer_failure, passes_up || frame->id > s.id);
        innermost = frame->outer;
        if (frame->on_heap)
            free(frame);
    }
    return first;
}

ga_status ga_scope_end(ga_scope s)
{
    GA_ENTER();
    GA_TRY(check_open(s));
    return end_scopes(s, false);
}

static bool ends_with(const ga_array *a, ga_scope s)
{
    const ga_frame *frame = a->membership.frame;
    return frame && frame->thread == &innermost && frame->id >= s.id;
}

ga_array *ga_scope_return(ga_scope s, ga_array *result)
{
    GA_ENTER();
    if (check_open(s) != GA_OK)
        return NULL;
    const bool owned = ga_handle_check(result, "result") == GA_OK && ends_with(result, s);
    if (owned)
        ga_scope_leave(result);

    if (end_scopes(s, true) == GA_OK) {
        if (owned)
            ga_scope_join(result);
        return result;
    }
    if (owned)
        ga_free(result);
    return NULL;
}

ga_array *ga_keep(ga_array *a)
{
    GA_ENTER();
    return ga_handle_check(a, "a") == GA_OK && ga_scope_leave(a) == GA_OK ? a : NULL;
}
