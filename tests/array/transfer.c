#include "array/fixture.h"

ARRAY_SUITE(array_transfer);

Test(array_transfer, of_contiguous_elements_launches_nothing)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(3, 2));
    int32_t row[] = {8, 9};
    assert_ok(ga_write(ga_slice(a, "1:2, None"), row, sizeof row, GA_AUTO));
    assert_ok(ga_read(row, sizeof row, GA_I32, ga_slice(a, "2")));
    cr_assert(row[0] == 4 && row[1] == 5);
    assert_array(a, "i32 (3, 2)", 0, 1, 8, 9, 4, 5);

    assert_ok(ga_write(ga_slice(a, "3:"), NULL, 0, GA_F32));
    assert_ok(ga_read(NULL, 0, GA_AUTO, ga_slice(a, "2, 2:")));
    cr_assert_eq(new_launches(), 0);
}

Test(array_transfer, casts_to_and_from_any_view)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(2, 3));
    float column[] = {-1.5F, 1e20F};
    assert_ok(ga_write(ga_slice(a, "::-1, 1"), column, sizeof column, GA_F32));
    assert_array(a, "i32 (2, 3)", 0, INT32_MAX, 2, 3, -1, 5);
    assert_ok(ga_read(column, sizeof column, GA_F32, ga_add(GA_LAZY, ga_slice(a, ":, 2"), 1)));
    cr_assert(column[0] == 3 && column[1] == 6);
}

Test(array_transfer, checks_the_size_and_the_cast)
{
    ga_array *a = counted(queue, GA_C64, GA_SHAPE(2));
    double data[4] = {0};
    ga_read(data, sizeof data, GA_C64, a);
    assert_failed(GA_ERR_ARGUMENT, "ga_read: shape (2,) of c64 takes 16 bytes, but nbytes is 32");
    ga_write(a, data, 15, GA_C64);
    assert_failed(GA_ERR_ARGUMENT, "nbytes is 15");
    ga_read(data, 16, GA_F64, a);
    assert_failed(GA_ERR_DTYPE, "c64 to f64");
    ga_write(ga_broadcast_to(a, GA_SHAPE(2)), data, 16, GA_C64);
    assert_failed(GA_ERR_ARGUMENT, "dst is read-only");
    assert_array(a, "c64 (2,)", 0, 1, 2, 3);
}

Test(array_transfer, can_return_before_it_has_run)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(4));
    ga_array *odd = ga_slice(a, "1::2");
    struct {
        int32_t first, pair[2], all[4], back[2];
    } *host = ga_host_alloc(queue, sizeof *host);
    memcpy(host, (int32_t[9]){7, 8, 9}, sizeof *host);
    ga_event *written, *read;
    queue_hold *hold = hold_queue(queue);
    assert_ok(ga_write_async(ga_slice(a, "0"), &host->first, sizeof host->first, GA_I32, NULL));
    assert_ok(ga_write_async(odd, host->pair, sizeof host->pair, GA_I32, &written));
    assert_ok(ga_read_async(host->all, sizeof host->all, GA_I32, a, NULL));
    assert_ok(ga_read_async(host->back, sizeof host->back, GA_I32, odd, &read));
    cr_assert_eq(host->all[0], 0);
    lift_hold(hold);

    assert_ok(ga_event_wait(written));
    assert_ok(ga_event_wait(read));
    cr_assert_arr_eq(host->all, ((int32_t[]){7, 8, 2, 9}), sizeof host->all);
    cr_assert_arr_eq(host->back, host->pair, sizeof host->back);
    ga_event_free(written);
    ga_event_free(read);

    ga_read_async(host->back, 1, GA_I32, odd, &read);
    assert_failed(GA_ERR_ARGUMENT, "ga_read_async");
    ga_host_free(queue, host);
    cr_assert_null(read);
}

Test(array_transfer, follows_the_strides_of_host_memory)
{
    ga_array *a = ga_empty(queue, GA_I32, GA_SHAPE(2, 3));
    const int32_t host[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    assert_ok(ga_write_strided(a, host, sizeof host, GA_I32, GA_INTS(1, 2)));
    assert_array(a, "i32 (2, 3)", 0, 2, 4, 1, 3, 5);
    assert_ok(ga_write_strided(a, host, sizeof host, GA_I32, GA_INTS(0, 3)));
    assert_array(a, "i32 (2, 3)", 0, 3, 6, 0, 3, 6);
    assert_ok(ga_write_strided(a, host, sizeof host, GA_I32, GA_INTS(-7, 1)));
    assert_array(a, "i32 (2, 3)", 7, 8, 9, 0, 1, 2);

    int32_t back[8];
    memset(back, -1, sizeof back);
    assert_ok(ga_read_strided(back, sizeof back, GA_I32, GA_INTS(1, -3), a));
    cr_assert_arr_eq(back, ((int32_t[]){9, 2, -1, 8, 1, -1, 7, 0}), sizeof back);

    ga_read_strided(back, sizeof back, GA_I32, GA_INTS(6, 1), a);
    assert_failed(GA_ERR_BOUNDS, "does not fit in 32 bytes");
    ga_write_strided(a, host, sizeof host, GA_I32, GA_INTS(INT64_MIN, 1));
    assert_failed(GA_ERR_BOUNDS, "does not fit");
    ga_read_strided(back, sizeof back, GA_I32, GA_INTS(2, 1), a);
    assert_failed(GA_ERR_ARGUMENT, "in one place");
    ga_read_strided(back, sizeof back, GA_I32, GA_INTS(1), a);
    assert_failed(GA_ERR_SHAPE, "differ in length");
}
