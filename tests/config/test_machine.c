#include "core/memory/machine.h"
#include "tests/config/fixture.h"

#include <sched.h>

static const td_resources host = {.cpus = 64, .memory = 1ULL << 36};

static void assert_limits(const char *mount, const char *membership, uint64_t cpus, uint64_t memory) {
    write_text("membership", membership);
    td_resources resources = host;
    td_apply_cgroup_limits(&resources, "membership", mount);
    assert_int_equal(resources.cpus, cpus);
    assert_int_equal(resources.memory, memory);
}

static void a_v2_container_sees_its_group_at_the_top(void **state) {
    (void)state;
    write_text("container/cpu.max", "150000 100000\n");
    write_text("container/memory.max", "536870912\n");
    assert_limits("container", "0::/\n", 2, 536870912);
}

static void the_tightest_ancestor_counts(void **state) {
    (void)state;
    write_text("nested/pods/cpu.max", "400000 100000\n");
    write_text("nested/pods/memory.max", "9000\n");
    write_text("nested/pods/a:b/cpu.max", "max 100000\n");
    write_text("nested/pods/a:b/memory.max", "5000\n");
    write_text("nested/pods/other/cpu.max", "100000 100000\n");
    assert_limits("nested", "0::/pods/a:b\n", 4, 5000);
}

static void a_v1_container_is_told_a_path_that_it_cannot_see(void **state) {
    (void)state;
    write_text("v1/cpu,cpuacct/cpu.cfs_quota_us", "10000\n");
    write_text("v1/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    write_text("v1/memory/memory.limit_in_bytes", "1073741824\n");
    assert_limits("v1", "5:memory:/docker/f00d\n3:cpu,cpuacct:/docker/f00d\n1:name=systemd:/\n", 1, 1073741824);
}

static void joined_controllers_are_found_under_any_of_their_names(void **state) {
    (void)state;
    write_text("kernel/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    write_text("kernel/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    assert_limits("kernel", "3:cpuacct,cpu:/docker/f00d\n", 2, host.memory);
    write_text("swapped/cpuacct,cpu/cpu.cfs_quota_us", "300000\n");
    write_text("swapped/cpuacct,cpu/cpu.cfs_period_us", "100000\n");
    assert_limits("swapped", "3:cpu,cpuacct:/\n", 3, host.memory);
    write_text("single/memory/memory.limit_in_bytes", "5000\n");
    assert_limits("single", "3:blkio,memory:/\n", host.cpus, 5000);
}

static void no_limit_leaves_the_machine(void **state) {
    (void)state;
    write_text("free/cpu/cpu.cfs_quota_us", "-1\n");
    write_text("free/cpu/cpu.cfs_period_us", "100000\n");
    write_text("free/memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_text("free/cpu.max", "12800000 100000\n");
    write_text("free/memory.max", "max\n");
    assert_limits("free", "2:cpu:/\n1:memory:/\n0::/\n\n", host.cpus, host.memory);
    assert_limits("absent", "0::/\n", host.cpus, host.memory);
}

static void affinity_limits_the_cpus(void **state) {
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(td_usable_resources().cpus, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_v2_container_sees_its_group_at_the_top),
        cmocka_unit_test(the_tightest_ancestor_counts),
        cmocka_unit_test(a_v1_container_is_told_a_path_that_it_cannot_see),
        cmocka_unit_test(joined_controllers_are_found_under_any_of_their_names),
        cmocka_unit_test(no_limit_leaves_the_machine),
        cmocka_unit_test(affinity_limits_the_cpus),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
