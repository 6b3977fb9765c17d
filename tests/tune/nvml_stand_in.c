/* As much of NVML as the tuner reads, for a machine with five cards. Each draws a steady power, and
 * its counter moves ten times a second. */
#include <strings.h>
#include <time.h>

enum { SUCCESS, UNINITIALISED, NOT_SUPPORTED = 3, NOT_FOUND = 6 };

typedef struct nvmlDevice_st {
    const char *address;
    int watts;        /* negative if it has no counter */
    unsigned celsius; /* 0 if it has no sensor */
    unsigned clocks[3];
} card;

static card cards[] = {
    {"00000000:3B:00.0", 100, 40, {1, 1100, 2100}}, {"00000001:3B:00.0", 400, 65, {1, 1980, 2619}},
    {"00000000:AF:02.1", 250, 0, {1, 1300, 2300}},  {"00000000:D8:00.0", -1, 40, {1, 1, 1}},
    {"00000000:D9:00.0", 0, 40, {1, 1, 1}},
};

/* For the test to look at. */
int stand_in_users;

int nvmlInit_v2(void)
{
    stand_in_users++;
    return SUCCESS;
}

int nvmlShutdown(void)
{
    stand_in_users--;
    return SUCCESS;
}

const char *nvmlErrorString(int code)
{
    return code == NOT_FOUND ? "Not Found" : code == NOT_SUPPORTED ? "Not Supported" : "Other";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, card **found)
{
    if (stand_in_users <= 0)
        return UNINITIALISED;
    for (*found = cards; *found < cards + sizeof cards / sizeof *cards; ++*found)
        if (strcasecmp((*found)->address, address) == 0)
            return SUCCESS;
    return NOT_FOUND;
}

int nvmlDeviceGetTotalEnergyConsumption(card *own, unsigned long long *millijoules)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const unsigned long long tenths = 10ULL * now.tv_sec + now.tv_nsec / 100000000;
    *millijoules = tenths * 100 * own->watts;
    return own->watts < 0 ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetTemperature(card *own, int sensor, unsigned *celsius)
{
    *celsius = own->celsius;
    return sensor == 0 && own->celsius ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetClockInfo(card *own, int which, unsigned *megahertz)
{
    *megahertz = own->clocks[which];
    return SUCCESS;
}
