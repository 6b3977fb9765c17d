#include "mpi/collective.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/integer.h"
#include "mpi/request.h"

ga_status ga_collective_begin(ga_collective *call, const char *name, ga_mpi_team *team)
{
    if (!team)
        return ga_fail_null_argument("the team or the split");
    GA_TRY(ga_require_mpi());
    *call = (ga_collective){.team = team, .name = name, .scope = ga_scope_begin()};
    ga_state(call, "%s", name);
    return GA_OK;
}

void ga_state(ga_collective *call, const char *format, ...)
{
    char term[2 * GA_MESSAGE_BYTES]; /* room for a path */
    va_list values;
    va_start(values, format);
    vsnprintf(term, sizeof term, format, values);
    va_end(values);
    call->hash = ga_hash(call->hash, term, strlen(term));
    const size_t used = strlen(call->terms);
    memcpy(call->terms + used, term, strnlen(term, sizeof call->terms - 1 - used));
}

void ga_state_axes(ga_collective *call, const char *what, ga_axes axes)
{
    int64_t list[GA_MAX_RANK];
    int count = 0;
    for (int axis = 0; axis < GA_MAX_RANK; axis++)
        if (axes & GA_AXIS_BIT(axis))
            list[count++] = axis;
    ga_state(call, ", %s %s", what, ga_shape_text(count, list).text);
}

void ga_note(ga_collective *call, ga_status status)
{
    if (call->status == GA_OK)
        call->status = status;
}

void ga_broadcast(ga_collective *call, void *bytes, size_t size, int root)
{
    MPI_Request request;
    const int code = MPI_Ibcast(bytes, (int)size, MPI_BYTE, root, call->team->comm, &request);
    ga_note(call, ga_request_await(code, &request));
}

void ga_allreduce_min(ga_collective *call, int64_t *values, int count)
{
    MPI_Request request;
    const int code = MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MIN,
                                    call->team->comm, &request);
    ga_note(call, ga_request_await(code, &request));
}

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static ga_status fail_as_rank(ga_collective *call, int culprit)
{
    struct {
        ga_status status;
        char message[GA_MESSAGE_BYTES];
    } report = {call->status, ""};
    snprintf(report.message, sizeof report.message, "%s", ga_last_error());
    if (!ga_is_sound(call))
        ga_clear_error(); /* the team's failure takes the place of this rank's own */
    ga_broadcast(call, &report, sizeof report, culprit);

    const char *cause = report.message;
    if (begins_with(cause, call->name) && begins_with(cause + strlen(call->name), ": "))
        cause += strlen(call->name) + strlen(": ");
    return ga_fail(report.status, "on rank %d: %s", culprit, cause);
}

static ga_status fail_on_terms(ga_collective *call)
{
    const ga_mpi_team *team = call->team;
    uint64_t first_hash = call->hash;
    ga_broadcast(call, &first_hash, sizeof first_hash, 0);
    int64_t dissenter = call->hash != first_hash ? team->rank : team->size - 1;
    ga_allreduce_min(call, &dissenter, 1);

    char terms[2][GA_TERMS_BYTES];
    for (int i = 0; i < 2; i++) {
        memcpy(terms[i], call->terms, sizeof terms[i]);
        ga_broadcast(call, terms[i], sizeof terms[i], i ? (int)dissenter : 0);
    }
    return ga_fail(GA_ERR_ARGUMENT, "the ranks disagree: rank 0 has %s, but rank %d has %s",
                   terms[0], (int)dissenter, terms[1]);
}

bool ga_all_agree(ga_collective *call, ga_status status)
{
    ga_note(call, status);
    if (call->abandoned)
        return false;

    /* The minimum of the numbers' complements gives their maximum. */
    const ga_mpi_team *team = call->team;
    const bool failed = !ga_is_sound(call);
    const char *message = ga_last_error();
    const uint64_t hash = failed ? ga_hash(call->status, message, strlen(message)) : call->hash;
    int64_t least[] = {failed ? team->rank : team->size, (int64_t)hash, (int64_t)~hash};
    ga_allreduce_min(call, least, GA_LENGTH(least));
    const bool any_failed = least[0] < team->size, unanimous = least[1] == ~least[2];

    /* If all the ranks have the same message from this library, it need not name a rank. */
    if (any_failed && !(unanimous && begins_with(message, "ga_mpi_")))
        call->status = fail_as_rank(call, (int)least[0]);
    else if (!unanimous)
        call->status = fail_on_terms(call);
    call->abandoned = !ga_is_sound(call);
    return !call->abandoned;
}

ga_status ga_collective_end(ga_collective *call)
{
    /* Ending the scope cleared any failure, so it is recorded again for the caller's scope. */
    return ga_all_agree(call, ga_scope_end(call->scope)) ? GA_OK
                                                         : ga_fail_null_argument("the result");
}

ga_array *ga_collective_return(ga_collective *call, ga_array *out, ga_array *result)
{
    if (!ga_is_sound(call)) {
        ga_collective_end(call);
        return NULL;
    }
    result = ga_scope_return(call->scope, out == GA_NEW ? result : out);
    if (ga_all_agree(call, result ? GA_OK : ga_last_status()))
        return result;
    if (out == GA_NEW)
        ga_free(result);
    return NULL;
}

ga_status ga_mpi_agree(ga_mpi_team *team, ga_status status)
{
    GA_ENTER();
    ga_collective call;
    GA_TRY(ga_collective_begin(&call, __func__, team));
    if (status != GA_OK && ga_last_status() == GA_OK)
        ga_record_failure(status, "its status is %d", (int)status);
    ga_note(&call, status);
    return ga_collective_end(&call);
}
