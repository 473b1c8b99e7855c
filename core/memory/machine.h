/* What this process may use of the machine, which in a container is less than the machine has. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t cpus;   /* a fractional quota is rounded up */
    uint64_t memory; /* in bytes */
} td_resources;

/* The CPUs in the affinity mask and the physical memory, within the limits of the process's control groups. */
td_resources td_usable_resources(void);

/* Lowers `resources` to the tightest limits of the v1 or v2 groups that `membership` lists (as /proc/self/cgroup
 * does) and of their ancestors, which are mounted under `mount`. */
void td_apply_cgroup_limits(td_resources *resources, const char *membership, const char *mount);
