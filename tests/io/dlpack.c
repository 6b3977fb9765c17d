/* No test here builds a kernel. */
#include <gpuarray/opencl.h>

#include <dlpack/dlpack.h>
#include <pthread.h>
#include <time.h>

#include "support/support.h"

static float counting[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
static ga_queue *queue;
static _Atomic int deletions;

static void set_up(void)
{
    silence_errors();
    queue = open_queue();
}

static void tear_down(void)
{
    cr_assert_eq(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 0);
    ga_queue_free(queue);
}

TestSuite(dlpack, .init = set_up, .fini = tear_down);

static void delete_foreign(DLManagedTensor *tensor)
{
    clReleaseMemObject(tensor->dl_tensor.data);
    deletions++;
}

/* Another library's 3 x 4 floats. */
static DLManagedTensor foreign_tensor(cl_mem_flags flags)
{
    static int64_t shape[] = {3, 4};
    cl_mem memory = clCreateBuffer(ga_context_cl(ga_queue_context(queue)),
                                   flags | CL_MEM_COPY_HOST_PTR, sizeof counting, counting, NULL);
    cr_assert_not_null(memory);
    return (DLManagedTensor){.dl_tensor = {.data = memory,
                                           .device = {kDLOpenCL, 0},
                                           .ndim = 2,
                                           .dtype = {kDLFloat, 32, 1},
                                           .shape = shape},
                             .deleter = delete_foreign};
}

static float element(const ga_array *a, int row, int column)
{
    float value;
    ga_array *one = ga_slice(a, "%d, %d", row, column);
    assert_ok(ga_read(&value, sizeof value, GA_F32, one));
    ga_free(one);
    return value;
}

Test(dlpack, an_export_describes_its_view_and_outlives_its_scope)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *a = ga_from_host(queue, GA_F32, GA_SHAPE(3, 4), counting);
    DLManagedTensor *managed = ga_to_dlpack(ga_slice(a, "::-1, 1::2"));
    cr_assert_not_null(managed, "%s", ga_last_error());
    const DLTensor *tensor = &managed->dl_tensor;
    cr_assert_eq(tensor->data, ga_array_cl(a, NULL));
    assert_ok(ga_scope_end(scope));

    cr_assert(tensor->device.device_type == kDLOpenCL && tensor->device.device_id == 0);
    cr_assert(tensor->ndim == 2 && tensor->shape[0] == 3 && tensor->shape[1] == 2);
    cr_assert(tensor->strides[0] == -4 && tensor->strides[1] == 2);
    float first = 0;
    clEnqueueReadBuffer(ga_queue_cl(queue), tensor->data, CL_TRUE, tensor->byte_offset,
                        sizeof first, &first, 0, NULL, NULL);
    cr_assert_eq(first, 9);
    cr_assert_gt(ga_counter(queue, GA_COUNT_BYTES_IN_USE), 0);
    managed->deleter(managed);
}

Test(dlpack, every_dtype_has_its_code_and_comes_back_over_the_same_buffer)
{
    need_fp64();
    static const int codes[] = {-1, 6, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 5, 5};
    const ga_scope scope = ga_scope_begin();
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++) {
        ga_array *a = ga_empty(queue, dtype, dtype % 2 ? GA_SHAPE_0D : GA_SHAPE(dtype % 4, 3));
        DLManagedTensor *tensor = ga_to_dlpack(a);
        cr_assert_not_null(tensor, "%s", ga_last_error());
        const DLDataType type = tensor->dl_tensor.dtype;
        cr_assert(type.code == codes[dtype] && type.bits == 8 * ga_dtype_size(dtype));
        cr_assert_eq(tensor->dl_tensor.data, ga_size(a) ? ga_array_cl(a, NULL) : NULL);
        ga_array *back = ga_from_dlpack(queue, tensor);
        cr_assert(ga_dtype_of(back) == dtype && ga_size(back) == ga_size(a));
        cr_assert(ga_size(a) == 0 || ga_array_cl(back, NULL) == ga_array_cl(a, NULL));
    }
    assert_ok(ga_scope_end(scope));
}

Test(dlpack, an_import_follows_its_strides_and_is_deleted_after_its_last_user)
{
    DLManagedTensor tensor = foreign_tensor(CL_MEM_READ_WRITE);
    tensor.dl_tensor.strides = (int64_t[]){-1, 3};
    tensor.dl_tensor.byte_offset = 2 * sizeof(float);
    ga_array *a = ga_from_dlpack(queue, &tensor);
    cr_assert_eq(ga_array_cl(a, NULL), tensor.dl_tensor.data, "%s", ga_last_error());
    cr_assert(element(a, 0, 3) == 11 && element(a, 2, 1) == 3 && ga_is_writable(a));

    ga_array *again = ga_from_dlpack(queue, ga_to_dlpack(a));
    ga_array *recipe = ga_copy(GA_LAZY, again);
    cr_assert_not_null(recipe, "%s", ga_last_error());
    ga_free(a);
    ga_free(again);
    cr_assert_eq(deletions, 0);
    ga_free(recipe);
    cr_assert_eq(deletions, 1);
}

static void *lift_later(void *hold)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    void *untouched = deletions == 0 ? hold : NULL;
    lift_hold(hold);
    return untouched;
}

Test(dlpack, the_deleter_waits_for_the_work_of_any_queue)
{
    DLManagedTensor tensor = foreign_tensor(CL_MEM_READ_WRITE);
    ga_queue *other = ga_queue_new(ga_queue_context(queue), 0, 0);
    ga_array *a = ga_from_dlpack(queue, &tensor), *elsewhere = ga_on_queue(a, other);
    float *values = ga_host_alloc(other, sizeof counting);
    queue_hold *hold = hold_queue(other);
    assert_ok(ga_read_async(values, sizeof counting, GA_F32, elsewhere, NULL));

    pthread_t lifter;
    void *untouched;
    cr_assert_eq(pthread_create(&lifter, NULL, lift_later, hold), 0);
    ga_free(elsewhere);
    ga_free(a);
    pthread_join(lifter, &untouched);
    cr_assert(untouched && deletions == 1);
    assert_ok(ga_queue_finish(other));
    cr_assert_arr_eq(values, counting, sizeof counting);
    ga_host_free(other, values);
    ga_queue_free(other);
}

Test(dlpack, what_cannot_be_written_is_imported_read_only_and_never_exported)
{
    DLManagedTensor locked = foreign_tensor(CL_MEM_READ_ONLY);
    DLManagedTensor repeating = foreign_tensor(CL_MEM_READ_WRITE);
    repeating.dl_tensor.strides = (int64_t[]){0, 1};
    const ga_scope scope = ga_scope_begin();
    ga_array *a = ga_from_dlpack(queue, &locked), *b = ga_from_dlpack(queue, &repeating);
    cr_assert(element(a, 2, 1) == 9 && element(b, 2, 1) == 1);
    cr_assert(!ga_is_writable(a) && !ga_is_writable(b));
    cr_assert_null(ga_to_dlpack(b));
    assert_failed(GA_ERR_ARGUMENT, "ga_to_dlpack: a is read-only");
    cr_assert_null(ga_to_dlpack(ga_copy(GA_LAZY, a)));
    assert_failed(GA_ERR_ARGUMENT, "a recipe has no buffer");
    assert_ok(ga_scope_end(scope));
    cr_assert_eq(deletions, 2);
}

#define assert_refused(good, change, status, fragment) \
    do {                                               \
        DLManagedTensor bad = good;                    \
        bad.dl_tensor.change;                          \
        cr_assert_null(ga_from_dlpack(queue, &bad));   \
        assert_failed(status, fragment);               \
    } while (0)

Test(dlpack, a_refused_tensor_stays_the_callers)
{
    DLManagedTensor good = foreign_tensor(CL_MEM_READ_WRITE);
    assert_refused(good, device.device_type = kDLCUDA, GA_ERR_UNSUPPORTED, "device type is 2");
    assert_refused(good, dtype.code = kDLBfloat, GA_ERR_DTYPE, "code 4");
    assert_refused(good, dtype.lanes = 4, GA_ERR_DTYPE, "lanes 4");
    assert_refused(good, ndim = -1, GA_ERR_ARGUMENT, "ndim is -1");
    assert_refused(good, ndim = 33, GA_ERR_LIMIT, "33");
    assert_refused(good, shape = ((int64_t[]){3, -4}), GA_ERR_SHAPE, "negative");
    assert_refused(good, data = NULL, GA_ERR_ARGUMENT, "data is NULL");
    assert_refused(good, byte_offset = 2, GA_ERR_ARGUMENT, "byte_offset of 2");
    assert_refused(good, byte_offset = 4, GA_ERR_BOUNDS, "outside");
    assert_refused(good, strides = ((int64_t[]){-4, 1}), GA_ERR_BOUNDS, "outside");
    assert_refused(good, strides = ((int64_t[]){INT64_MAX, 1}), GA_ERR_BOUNDS, "outside");
    cr_assert_null(ga_from_dlpack(queue, NULL));
    assert_failed(GA_ERR_ARGUMENT, "tensor is NULL");

    ga_context *apart = ga_context_new(GA_DEVICES(ga_queue_device(queue)));
    ga_queue *stranger = ga_queue_new(apart, 0, 0);
    cr_assert_null(ga_from_dlpack(stranger, &good));
    assert_failed(GA_ERR_QUEUE, "another context");
    ga_queue_free(stranger);
    ga_context_free(apart);
    cr_assert_eq(deletions, 0);
    delete_foreign(&good);
}

Test(dlpack, a_tensor_may_not_reach_the_partial_word_that_ends_its_buffer)
{
    cl_mem memory =
        clCreateBuffer(ga_context_cl(ga_queue_context(queue)), CL_MEM_READ_WRITE, 7, NULL, NULL);
    DLManagedTensor good = {.dl_tensor = {.data = memory,
                                          .device = {kDLOpenCL, 0},
                                          .ndim = 1,
                                          .dtype = {kDLUInt, 8, 1},
                                          .shape = (int64_t[]){4}},
                            .deleter = delete_foreign};
    assert_refused(good, shape = ((int64_t[]){5}), GA_ERR_UNSUPPORTED, "8 bytes long");
    assert_refused(good, byte_offset = 1, GA_ERR_UNSUPPORTED, "partial word");
    assert_refused(good, strides = ((int64_t[]){2}), GA_ERR_UNSUPPORTED, "partial word");
    ga_free(ga_from_dlpack(queue, &good));
    cr_assert_eq(deletions, 1);
}

Test(dlpack, an_empty_tensor_needs_no_buffer_and_no_deleter)
{
    DLManagedTensor tensor = {.dl_tensor = {.device = {kDLOpenCL, 0},
                                            .ndim = 2,
                                            .dtype = {kDLInt, 16, 1},
                                            .shape = (int64_t[]){0, 5}}};
    ga_array *a = ga_from_dlpack(queue, &tensor);
    cr_assert(ga_size(a) == 0 && ga_extent(a, 1) == 5 && ga_dtype_of(a) == GA_I16);
    ga_free(a);
}
