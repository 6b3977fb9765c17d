/* Reference-counted device memory from a pool. A buffer may be released while work on it is in
 * flight. Whoever holds one must also keep its context alive, through a queue or by being one of
 * the context's slots. runtime/queue/allocate.h makes buffers, and transfer.h there fills them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct ga_buffer ga_buffer;

ga_buffer *ga_buffer_retain(ga_buffer *buffer);
void ga_buffer_release(ga_buffer *buffer);
int64_t ga_buffer_capacity(const ga_buffer *buffer);

/* Whether the memory came from outside the pool. */
bool ga_buffer_is_adopted(const ga_buffer *buffer);

/* Something that the owner of adopted memory has lent with it. `end` is called once, with no lock
 * held, when the buffer's last reference has gone. Work on the buffer may still be in flight. */
typedef struct ga_loan {
    struct ga_loan *next;
    void (*end)(struct ga_loan *loan, ga_buffer *buffer);
} ga_loan;
void ga_buffer_add_loan(ga_buffer *adopted, ga_loan *loan);
