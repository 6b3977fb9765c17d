/* Blocks travel in chunks, through a ring of slots in each direction:
 *
 *   out   pack and download -> send    -> the slot is free
 *   in    receive -> upload and unpack -> the slot is free
 *
 * In step s of a wave a rank sends to rank + s, and receives from rank - s. So all the ranks take
 * their messages in one order, of wave, step and chunk. The earliest unfinished message is
 * therefore at the head of both its sender's and its receiver's ring, so nothing can deadlock. */
#include "mpi/exchange.h"

#include <gpuarray/copy.h>

#include "mpi/operand.h"
#include "mpi/request.h"

enum { TAG = 0 };

typedef struct chunk {
    const ga_channel_slot *slot;
    int peer;
    ga_box box;          /* in this rank's array */
    MPI_Request request; /* it waits for this, for `event`, or for nothing */
    ga_event *event;
    int64_t ticket; /* the events' order */
} chunk;

typedef struct flow {
    bool sends;
    const ga_channel *channel;

    /* The current block, and how many of its pieces have begun. */
    int64_t wave;
    int step, peer;
    ga_box block;
    int64_t pieces, pieces_begun;

    /* How many chunks have reached each stage. */
    int64_t begun, halfway, ended;
    chunk ring[GA_CHANNEL_SLOTS];
} flow;

typedef struct progress {
    ga_collective *call;
    const ga_exchange *exchange;
    const ga_array *source; /* of the wave that is being sent */
    int64_t element_bytes, chunk_elements, tickets;
    flow out, in;
} progress;

/* ---- The order of the chunks ---- */

static void begin_wave(progress *p, int64_t wave)
{
    const ga_exchange *exchange = p->exchange;
    const int rank = p->call->team->rank;
    if (!ga_is_sound(p->call))
        return;
    const ga_scope scope = ga_scope_begin();
    ga_block own;
    if ((!exchange->produce || exchange->produce(exchange->plan, wave, &p->source) == GA_OK) &&
        exchange->route(exchange->plan, wave, rank, rank, &own))
        ga_copy(ga_box_view(exchange->target, &own.target), ga_box_view(p->source, &own.source));
    ga_note(p->call, ga_scope_end(scope));
}

static void take_step(progress *p, flow *f)
{
    const int rank = p->call->team->rank, size = p->call->team->size;
    f->peer = (rank + (f->sends ? f->step : size - f->step)) % size;
    f->pieces = f->pieces_begun = 0;
    ga_block block;
    if (f->step == 0) {
        if (f->sends)
            begin_wave(p, f->wave);
    } else if (p->exchange->route(p->exchange->plan, f->wave, f->sends ? rank : f->peer,
                                  f->sends ? f->peer : rank, &block)) {
        f->block = f->sends ? block.source : block.target;
        f->pieces = ga_box_count_pieces(&f->block, p->chunk_elements);
    }
    f->step = (f->step + 1) % size;
    f->wave += f->step == 0;
}

static bool has_more(progress *p, flow *f)
{
    while (f->pieces_begun == f->pieces && f->wave < p->exchange->waves)
        take_step(p, f);
    return f->pieces_begun < f->pieces;
}

/* ---- What happens to a chunk ---- */

static void start_transfer(progress *p, const flow *f, chunk *c)
{
    if (!ga_is_sound(p->call))
        return;
    const ga_scope scope = ga_scope_begin();
    if (f->sends)
        ga_channel_download(f->channel, c->slot, ga_box_view(p->source, &c->box), &c->event);
    else
        ga_channel_upload(f->channel, c->slot, ga_box_view(p->exchange->target, &c->box),
                          &c->event);
    ga_note(p->call, ga_scope_end(scope));
    c->ticket = p->tickets++;
}

/* A rank that has failed sends empty messages, which end the receives all the same. */
static void start_message(progress *p, const flow *f, chunk *c)
{
    MPI_Comm comm = p->call->team->comm;
    const int bytes = (int)(ga_box_size(&c->box) * p->element_bytes);
    const int code =
        f->sends ? MPI_Isend(c->slot->host, ga_is_sound(p->call) ? bytes : 0, MPI_BYTE, c->peer,
                             TAG, comm, &c->request)
                 : MPI_Irecv(c->slot->host, bytes, MPI_BYTE, c->peer, TAG, comm, &c->request);
    if (code != MPI_SUCCESS)
        c->request = MPI_REQUEST_NULL;
    ga_note(p->call, ga_mpi_status(code, "start a message"));
}

static void await_event(progress *p, chunk *c)
{
    ga_note(p->call, ga_event_wait(c->event));
    ga_event_free(c->event);
    c->event = NULL;
}

static bool is_at_rest(progress *p, chunk *c)
{
    bool ended = false;
    const ga_status status = c->event ? ga_event_poll(c->event, &ended) : GA_OK;
    ga_note(p->call, status);
    if (status != GA_OK || ended)
        await_event(p, c);
    if (c->request != MPI_REQUEST_NULL)
        ga_note(p->call, ga_request_poll(&c->request));
    return !c->event && c->request == MPI_REQUEST_NULL;
}

static chunk *chunk_at(flow *f, int64_t count)
{
    return &f->ring[count % GA_CHANNEL_SLOTS];
}

/* Moves one chunk one stage on, if any is ready. */
static bool advance(progress *p, flow *f)
{
    if (f->halfway < f->begun && is_at_rest(p, chunk_at(f, f->halfway))) {
        (f->sends ? start_message : start_transfer)(p, f, chunk_at(f, f->halfway++));
        return true;
    }
    if (f->ended < f->halfway && is_at_rest(p, chunk_at(f, f->ended))) {
        f->ended++;
        return true;
    }
    if (f->begun - f->ended == GA_CHANNEL_SLOTS || !has_more(p, f))
        return false;
    chunk *c = chunk_at(f, f->begun);
    *c = (chunk){
        .slot = &f->channel->slots[f->begun++ % GA_CHANNEL_SLOTS],
        .peer = f->peer,
        .box = ga_box_piece(&f->block, p->chunk_elements, f->pieces_begun++),
        .request = MPI_REQUEST_NULL,
    };
    (f->sends ? start_transfer : start_message)(p, f, c);
    return true;
}

static chunk *first_with_event(progress *p)
{
    chunk *first = NULL;
    for (int i = 0; i < 2 * GA_CHANNEL_SLOTS; i++) {
        chunk *c = chunk_at(i < GA_CHANNEL_SLOTS ? &p->out : &p->in, i);
        if (c->event && (!first || c->ticket < first->ticket))
            first = c;
    }
    return first;
}

void ga_exchange_run(ga_collective *call, const ga_exchange *exchange)
{
    const int64_t element_bytes = (int64_t)ga_dtype_size(exchange->dtype);
    progress p = {
        .call = call,
        .exchange = exchange,
        .source = exchange->source,
        .element_bytes = element_bytes,
        .chunk_elements = call->team->chunk_bytes / element_bytes,
        .out = {.sends = true, .channel = &call->team->outgoing},
        .in = {.sends = false, .channel = &call->team->incoming},
    };
    for (int64_t idle_since = 0;;) {
        const bool received = advance(&p, &p.in), sent = advance(&p, &p.out);
        if (received || sent) {
            idle_since = 0;
            continue;
        }
        if (p.out.ended == p.out.begun && p.in.ended == p.in.begun)
            return;

        /* The device's work waits for no message, so blocking on it is safe. It leaves the core to
         * a CPU's kernels. */
        chunk *busy = first_with_event(&p);
        if (busy)
            await_event(&p, busy);
        else
            ga_idle(&idle_since);
    }
}
