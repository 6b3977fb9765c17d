#include "base/address_map.h"

#include "support/support.h"

Test(address_map, addresses_keep_their_numbers_as_the_map_grows)
{
    enum { COUNT = 600 };
    static char pages[COUNT + 1][4096];
    ga_address_map map = {0};
    for (int added = 0; added < COUNT; added++) {
        assert_ok(ga_address_add(&map, pages[added]));
        int wrong = 0;
        for (int k = 0; k <= COUNT; k++)
            wrong += ga_address_find(&map, pages[k]) != (k <= added ? k : -1);
        cr_assert_eq(wrong, 0, "after %d", added);
        cr_assert_eq(map.table == NULL, map.count <= GA_ADDRESS_MAP_INLINE);
    }
    ga_address_map_free(&map);
}
