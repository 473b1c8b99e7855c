#include "core/memory/machine.h"

#include "core/base/text.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

/* False where the file is absent, or says "max" or -1 for no limit. */
static bool read_number(const char *group, const char *name, int word_index, uint64_t *value) {
    char path[PATH_MAX + 32], line[64];
    (void)snprintf(path, sizeof path, "%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    td_string rest = {line, fread(line, 1, sizeof line, file)};
    (void)fclose(file);
    for (int i = 0; i < word_index; i++) td_split(&rest, ' ');
    return td_parse_digits(td_trim(td_split(&rest, ' ')), value) && *value > 0;
}

static void lower(uint64_t *value, uint64_t limit) {
    if (limit < *value) *value = limit;
}

static void apply_group(td_resources *resources, const char *group) {
    uint64_t quota, period, memory;
    if ((read_number(group, "cpu.max", 0, &quota) && read_number(group, "cpu.max", 1, &period)) ||
        (read_number(group, "cpu.cfs_quota_us", 0, &quota) && read_number(group, "cpu.cfs_period_us", 0, &period)))
        lower(&resources->cpus, (quota - 1) / period + 1);
    if (read_number(group, "memory.max", 0, &memory) || read_number(group, "memory.limit_in_bytes", 0, &memory))
        lower(&resources->memory, memory);
}

/* A container may see its host's path while its own group is mounted at the top, which the walk up reaches too. */
static void apply_ancestors(td_resources *resources, const char *mount, td_string folder, td_string path) {
    char group[PATH_MAX];
    (void)snprintf(group, sizeof group, "%s/%.*s%.*s/", mount, (int)folder.size, folder.bytes, (int)path.size,
                   path.bytes);
    size_t top = strlen(mount) + 1 + folder.size;
    for (size_t end = strlen(group); end >= top; end--) {
        if (group[end] != '/') continue;
        group[end] = '\0';
        apply_group(resources, group);
    }
}

/* A line is ID:CONTROLLERS:PATH, with no controllers for v2. Controllers that are mounted together need not have a
 * folder named in the line's order. */
static void apply_hierarchy(td_resources *resources, td_string line, const char *mount) {
    td_split(&line, ':');
    td_string controllers = td_split(&line, ':');
    if (!line.bytes) return;
    apply_ancestors(resources, mount, controllers, line);
    if (!memchr(controllers.bytes, ',', controllers.size)) return;
    while (controllers.bytes) {
        td_string controller = td_split(&controllers, ',');
        apply_ancestors(resources, mount, controller, line);
        if (!td_string_is(controller, "cpu")) continue;
        apply_ancestors(resources, mount, td_str("cpu,cpuacct"), line);
        apply_ancestors(resources, mount, td_str("cpuacct,cpu"), line);
    }
}

void td_apply_cgroup_limits(td_resources *resources, const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file) return;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) apply_hierarchy(resources, td_trim(td_str(line)), mount);
    (void)fclose(file);
}

td_resources td_usable_resources(void) {
    td_resources resources = {.cpus = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN),
                              .memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)};
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) resources.cpus = (uint64_t)CPU_COUNT(&allowed);
    td_apply_cgroup_limits(&resources, "/proc/self/cgroup", "/sys/fs/cgroup");
    return resources;
}
