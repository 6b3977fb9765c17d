#include "tune/observers/observers.h"

/* Not every system's headers have these. */
enum {
    PCI_BUS_INFO_KHR = 0x410f, /* cl_khr_pci_bus_info */
    PCI_BUS_ID_NV = 0x4008,    /* cl_nv_device_attribute_query */
    PCI_SLOT_ID_NV = 0x4009,
    PCI_DOMAIN_ID_NV = 0x400a,
};

bool ga_pci_address_of(const ga_device_query *query, cl_device_id device, ga_pci_address *address)
{
    struct {
        cl_uint domain, bus, device, function;
    } at = {0};
    if (query->ask(device, PCI_BUS_INFO_KHR, sizeof at, &at, NULL) != CL_SUCCESS) {
        cl_uint slot;
        if (query->ask(device, PCI_BUS_ID_NV, sizeof at.bus, &at.bus, NULL) != CL_SUCCESS ||
            query->ask(device, PCI_SLOT_ID_NV, sizeof slot, &slot, NULL) != CL_SUCCESS)
            return false;
        at.device = slot >> 3;
        at.function = slot & 7;

        /* Older drivers do not tell it, and most machines have only domain 0. */
        query->ask(device, PCI_DOMAIN_ID_NV, sizeof at.domain, &at.domain, NULL);
    }
    snprintf(address->text, sizeof address->text, "%08X:%02X:%02X.%X", at.domain, at.bus, at.device,
             at.function);
    return true;
}
