#include "injector.h"

#include <stdatomic.h>
#include <stddef.h>

static fault plan;
static atomic_bool is_armed;
static atomic_long calls;
static const char *_Atomic struck;

void arm(fault planned)
{
    plan = planned;
    calls = 0;
    is_armed = true;
}

const char *disarm(void)
{
    is_armed = false;
    return atomic_exchange(&struck, NULL);
}

bool has_struck(void)
{
    return struck;
}

bool should_fail(fault_kind kind, const char *call)
{
    if (!is_armed || kind != plan.kind)
        return false;
    const long place = calls++;
    if (place == plan.place)
        struck = call;
    return place == plan.place || (place > plan.place && plan.persists);
}
