#include "core/ops/time/zone_rules.h"

#include <cctz/time_zone.h>
#include <new>

struct td_zone_rules {
    cctz::time_zone zone;
};

static cctz::time_point<cctz::seconds> point_of(int64_t instant) {
    return cctz::time_point<cctz::seconds>(cctz::seconds(instant));
}

const td_zone_rules *td_zone_rules_load(const char *name) {
    cctz::time_zone zone;
    return cctz::load_time_zone(name, &zone) ? new (std::nothrow) td_zone_rules{zone} : nullptr;
}

int32_t td_zone_rules_offset(const td_zone_rules *rules, int64_t instant) {
    return rules->zone.lookup(point_of(instant)).offset;
}

int32_t td_zone_rules_local_offset(const td_zone_rules *rules, int64_t local) {
    const cctz::civil_second epoch(1970, 1, 1, 0, 0, 0);
    return static_cast<int32_t>(local - rules->zone.lookup(epoch + local).pre.time_since_epoch().count());
}

int64_t td_zone_rules_next_change(const td_zone_rules *rules, int64_t instant) {
    cctz::time_zone::civil_transition change;
    if (!rules->zone.next_transition(point_of(instant), &change)) return INT64_MAX;
    return rules->zone.lookup(change.to).trans.time_since_epoch().count();
}
