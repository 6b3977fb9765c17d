/* Energy, temperature and clocks from NVIDIA's management library. The energy counter moves only
 * ten times a second, so power is taken between two of its steps that lie a second apart, during a
 * sustained run. None of the functions here changes anything. */
#include <dlfcn.h>

#include "base/clock.h"
#include "base/integer.h"
#include "base/memory.h"
#include "tune/observers/observers.h"

#define LIBRARY "libnvidia-ml.so.1"

/* NVML's own numbers. Its functions give 0 for success. */
enum { SENSOR_OF_DIE = 0, CLOCK_OF_CORES = 1, CLOCK_OF_MEMORY = 2 };

/* The first step holds work from before the run, and the second the card's waking. */
enum { SETTLING_STEPS = 2 };
static const double window_seconds = 1, patience_seconds = 2;

typedef struct nvmlDevice_st *card;
typedef int gauge(card handle, int which, unsigned *value);

typedef struct nvml {
    int (*init)(void);
    int (*shutdown)(void);
    const char *(*error_text)(int code);
    int (*find)(const char *address, card *handle);
    int (*energy)(card handle, unsigned long long *millijoules);
    gauge *temperature, *clock;
} nvml;

typedef struct sample {
    double time;
    unsigned long long millijoules;
} sample;

typedef struct meter {
    void *library;
    nvml call;
    bool is_initialised;
    card handle;

    /* Of one sustained run. */
    int steps;
    sample first, latest; /* step */
    struct reading {
        const char *name; /* NULL if the card does not tell */
        unsigned value;
    } readings[3];
} meter;

/* ---- Opening ---- */

static ga_status load(meter *self)
{
    /* It may leave threads behind. */
    self->library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!self->library)
        return ga_fail(GA_ERR_UNSUPPORTED, "cannot load NVML: %s", dlerror());
    const struct {
        const char *name;
        void *place;
    } functions[] = {
        {"nvmlInit_v2", (void *)&self->call.init},
        {"nvmlShutdown", (void *)&self->call.shutdown},
        {"nvmlErrorString", (void *)&self->call.error_text},
        {"nvmlDeviceGetHandleByPciBusId_v2", (void *)&self->call.find},
        {"nvmlDeviceGetTotalEnergyConsumption", (void *)&self->call.energy},
        {"nvmlDeviceGetTemperature", (void *)&self->call.temperature},
        {"nvmlDeviceGetClockInfo", (void *)&self->call.clock},
    };
    for (int i = 0; i < GA_LENGTH(functions); i++) {
        const void *address = dlsym(self->library, functions[i].name);
        if (!address)
            return ga_fail(GA_ERR_UNSUPPORTED, LIBRARY " has no %s", functions[i].name);
        memcpy(functions[i].place, (const void *)&address, sizeof address);
    }
    return GA_OK;
}

static ga_status open_card(meter *self, const char *name, const char *address)
{
    GA_TRY(load(self));
    int code = self->call.init();
    if (code)
        return ga_fail(GA_ERR_UNSUPPORTED, "NVML does not start: %s", self->call.error_text(code));
    self->is_initialised = true;
    if ((code = self->call.find(address, &self->handle)))
        return ga_fail(GA_ERR_UNSUPPORTED, "NVML has no card at %s, where %s is: %s", address, name,
                       self->call.error_text(code));
    if ((code = self->call.energy(self->handle, &self->latest.millijoules)))
        return ga_fail(GA_ERR_UNSUPPORTED, "NVML does not tell the energy of %s: %s", name,
                       self->call.error_text(code));
    return GA_OK;
}

static void tear_down(ga_observation *seen)
{
    meter *self = seen->state;
    if (self->is_initialised)
        self->call.shutdown();
    if (self->library)
        dlclose(self->library);
    free(self);
}

static ga_status set_up(ga_observation *seen)
{
    GA_TRY(ga_check_has_device(seen, "NVML's figures"));
    const char *name = ga_device_name(seen->device);
    ga_pci_address address;
    if (!ga_pci_address_of(seen->state, ga_device_cl(seen->device), &address))
        return ga_fail(
            GA_ERR_UNSUPPORTED,
            "%s of the platform \"%s\" has no PCI address, so it is none of NVML's cards", name,
            ga_device_text(seen->device, GA_TEXT_PLATFORM));
    if (!(seen->state = ga_allocate(1, sizeof(meter))))
        return GA_ERR_MEMORY;
    const ga_status status = open_card(seen->state, name, address.text);
    if (status != GA_OK)
        tear_down(seen);
    return status;
}

/* ---- Measuring ---- */

static ga_status take_sample(const meter *self, sample *now)
{
    const int code = self->call.energy(self->handle, &now->millijoules);
    now->time = ga_seconds();
    if (code)
        return ga_fail(GA_ERR_DEVICE, "NVML cannot read the energy: %s",
                       self->call.error_text(code));
    return GA_OK;
}

static struct reading read_gauge(const meter *self, const char *name, gauge *read, int which)
{
    struct reading reading = {name, 0};
    if (read(self->handle, which, &reading.value) != 0)
        reading.name = NULL;
    return reading;
}

static ga_status ask_to_sustain(ga_observation *seen)
{
    seen->sustain = true;
    return GA_OK;
}

static ga_status begin_run(ga_observation *seen)
{
    meter *self = seen->state;
    self->steps = 0;
    return seen->is_sustained ? take_sample(self, &self->latest) : GA_OK;
}

static ga_status watch_counter(ga_observation *seen)
{
    meter *self = seen->state;
    if (!seen->is_sustained || !seen->sustain)
        return GA_OK;
    sample now;
    GA_TRY(take_sample(self, &now));
    if (now.millijoules == self->latest.millijoules)
        return now.time - self->latest.time < patience_seconds
                   ? GA_OK
                   : ga_fail(GA_ERR_DEVICE, "NVML's energy counter has stopped");

    self->latest = now;
    if (++self->steps <= SETTLING_STEPS || now.millijoules < self->first.millijoules)
        self->first = now;
    if (now.time - self->first.time >= window_seconds) {
        self->readings[0] = read_gauge(self, "celsius", self->call.temperature, SENSOR_OF_DIE);
        self->readings[1] = read_gauge(self, "core_mhz", self->call.clock, CLOCK_OF_CORES);
        self->readings[2] = read_gauge(self, "memory_mhz", self->call.clock, CLOCK_OF_MEMORY);
        seen->sustain = false;
    }
    return GA_OK;
}

/* The last run was the sustained one. */
static ga_status report(ga_observation *seen)
{
    const meter *self = seen->state;
    const double joules = 1e-3 * (double)(self->latest.millijoules - self->first.millijoules);
    const double watts = joules / (self->latest.time - self->first.time);
    GA_TRY(ga_report_number(seen, "joules", watts * seen->seconds / (double)seen->launches));
    GA_TRY(ga_report_number(seen, "watts", watts));
    for (int i = 0; i < GA_LENGTH(self->readings); i++)
        if (self->readings[i].name)
            GA_TRY(ga_report_number(seen, self->readings[i].name, self->readings[i].value));
    return GA_OK;
}

static ga_device_query driver = {clGetDeviceInfo};

const ga_observer ga_nvml_observer = {
    .struct_size = sizeof(ga_observer),
    .name = "nvml",
    .user = &driver,
    .setup = set_up,
    .configure = ask_to_sustain,
    .before_start = begin_run,
    .during = watch_counter,
    .results = report,
    .teardown = tear_down,
};
