/* The public handle of a user's kernel. It never changes, so threads may share it. */
#pragma once

#include "custom/signature.h"

/* How work-groups cover a problem. */
typedef struct ga_cover {
    int rank;         /* 0: there is no cover, and a launch's ranges stand as they are */
    int64_t local[3]; /* zeros leave it to the driver */
    int64_t tile[3];  /* of the problem, for each group; or for each work-item with no `local` */
} ga_cover;

struct ga_kernel {
    ga_module *module; /* a reference */
    const ga_entry *entry;
    ga_signatures signatures;
    char *before, *after; /* as in ga_variant */
    ga_cover cover;
    uint32_t has_default;  /* a bit for each parameter */
    ga_operand defaults[]; /* an array here is a handle of the kernel's own */
};

_Static_assert(GA_MAX_KERNEL_PARAMS <= 32, "has_default holds every parameter");

/* A new kernel of a description that is complete. */
ga_kernel *ga_kernel_of_text(const ga_kernel_desc *desc);

/* A new kernel that is `k` between these lines, and launches under this cover. */
ga_kernel *ga_kernel_vary(const ga_kernel *k, const char *before, const char *after,
                          const ga_cover *cover);

static inline ga_variant ga_kernel_variant(const ga_kernel *k, const ga_generics *generics)
{
    return (ga_variant){k->module, *generics, k->before, k->after};
}
