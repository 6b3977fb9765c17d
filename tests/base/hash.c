#include "base/hash.h"

#include "support/support.h"

Test(hash, changes_with_any_bit_the_size_or_the_seed)
{
    unsigned char bytes[35] = {0};
    for (size_t size = 1; size <= sizeof bytes; size++) {
        const uint64_t plain = ga_hash(0, bytes, size);
        cr_assert_neq(ga_hash(0, bytes, size - 1), plain);
        cr_assert_neq(ga_hash(1, bytes, size), plain);
        for (size_t bit = 0; bit < 8 * size; bit++) {
            bytes[bit / 8] = 1 << bit % 8;
            cr_assert_neq(ga_hash(0, bytes, size), plain);
            bytes[bit / 8] = 0;
        }
    }
}
