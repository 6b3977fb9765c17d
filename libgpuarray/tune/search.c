#include "tune/search.h"

#include "base/integer.h"

typedef struct searcher {
    const ga_search_space *space;
    ga_visitor *visitor;
    void *context;
    int64_t visits;
    bool has_ended;
    ga_status status;
} searcher;

static ga_visit look_at(searcher *search, int64_t index)
{
    ga_visit visit = {0};
    search->status = search->visitor(search->context, index, &visit);
    search->has_ended =
        search->status != GA_OK || visit.is_last || ++search->visits == GA_MAX_TUNE_VISITS;
    return visit;
}

/* A permutation of [0, size). Each step is one of the numbers of that many bits, and a result that
 * is too large goes round again. */
static int64_t shuffled(int64_t position, int64_t size, uint64_t seed)
{
    const uint64_t odd = 0xbf58476d1ce4e5b9U, mask = (uint64_t)ga_pow2_above(size) - 1;
    const int shift = __builtin_popcountll(mask) / 2 + 1;
    uint64_t x = (uint64_t)position;
    do {
        uint64_t key = seed;
        for (int round = 0; round < 4; round++) {
            key = (key + 0x9e3779b97f4a7c15U) * odd;
            key ^= key >> 32;
            x = (x + key) * odd & mask;
            x ^= x >> shift;
        }
    } while (x >= (uint64_t)size);
    return (int64_t)x;
}

typedef struct place {
    int64_t index;
    double cost;
} place;

/* Moves to the nearest admitted configuration on one side along a parameter, if that is better. */
static bool step(searcher *search, place *here, int parameter, int side)
{
    const ga_search_space *space = search->space;
    const int count = space->values[parameter].n;
    int64_t stride = 1;
    for (int later = parameter + 1; later < space->count; later++)
        stride *= space->values[later].n;

    int64_t index = here->index;
    for (int64_t digit = index / stride % count + side;
         digit >= 0 && digit < count && !search->has_ended; digit += side) {
        index += side * stride;
        const ga_visit visit = look_at(search, index);
        if (!visit.is_admitted)
            continue;
        if (visit.cost >= here->cost)
            return false;
        *here = (place){index, visit.cost};
        return true;
    }
    return false;
}

static void descend(searcher *search, place here)
{
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int parameter = 0; parameter < search->space->count; parameter++)
            for (int side = -1; side <= 1; side += 2)
                while (step(search, &here, parameter, side))
                    has_moved = true;
    }
}

ga_status ga_search(const ga_search_space *space, ga_strategy strategy, uint64_t seed,
                    ga_visitor *visitor, void *context)
{
    searcher search = {space, visitor, context, .status = GA_OK};
    for (int64_t position = 0; position < space->size && !search.has_ended; position++) {
        const int64_t index =
            strategy == GA_SEARCH_EXHAUSTIVE ? position : shuffled(position, space->size, seed);
        const ga_visit visit = look_at(&search, index);
        if (strategy == GA_SEARCH_LOCAL && visit.is_admitted)
            descend(&search, (place){index, visit.cost});
    }
    return search.status;
}
