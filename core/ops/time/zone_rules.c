#include "core/ops/time/zone_rules.h"

#include "core/base/calendar.h"
#include "core/ops/time/yearly_rule.h"

#include <stdlib.h>

enum { HEADER_SIZE = 44, COUNTS_AT = 20, COUNT_SIZE = 4, OFFSET_SIZE = 4, TYPE_SIZE = 6, NAME_AT = 5 };
enum { UT_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, CHANGES, TYPES, NAME_BYTES, COUNTS };
#define LATEST_CHANGE INT64_C(253402300800) /* the year 10000 */

typedef struct {
    int64_t instant;
    int32_t offset;  /* from then on */
    uint8_t name_at; /* in `names` */
} change;

struct td_zone_rules {
    int64_t listed_until; /* `yearly` holds after it. It may be later than the last of `changes` */
    td_yearly_rule yearly;
    char names[UINT8_MAX + TD_ZONE_NAME_ROOM]; /* each ends with NUL, and so do they all */
    size_t count;
    change changes[]; /* the first is at INT64_MIN */
};

/* A header and its data. A file has one with times of 4 bytes, one with times of 8, and the yearly rule. */
typedef struct {
    size_t counts[COUNTS];
    const uint8_t *instants, *type_indices, *types, *names;
} block;

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | bytes[i];
    return value;
}

static bool take_block(td_string *file, size_t time_size, block *taken) {
    if (file->size < HEADER_SIZE || !td_starts_with(*file, "TZif")) return false;
    const uint8_t *bytes = (const uint8_t *)file->bytes;
    const size_t item_sizes[COUNTS] = {1, 1, time_size + OFFSET_SIZE, time_size + 1, TYPE_SIZE, 1};
    uint64_t size = HEADER_SIZE;
    for (size_t i = 0; i < COUNTS; i++) {
        taken->counts[i] = big_endian(bytes + COUNTS_AT + i * COUNT_SIZE, COUNT_SIZE);
        size += (uint64_t)taken->counts[i] * item_sizes[i];
    }
    if (size > file->size) return false;
    taken->instants = bytes + HEADER_SIZE;
    taken->type_indices = taken->instants + taken->counts[CHANGES] * time_size;
    taken->types = taken->type_indices + taken->counts[CHANGES];
    taken->names = taken->types + taken->counts[TYPES] * TYPE_SIZE;
    *file = (td_string){file->bytes + size, file->size - size};
    return true;
}

static bool read_type(const block *data, size_t type, change *to) {
    if (type >= data->counts[TYPES]) return false;
    to->offset = (int32_t)big_endian(data->types + type * TYPE_SIZE, OFFSET_SIZE);
    to->name_at = data->types[type * TYPE_SIZE + NAME_AT];
    return to->offset > -TD_DAY && to->offset < TD_DAY;
}

static bool read_changes(const block *data, td_zone_rules *rules) {
    rules->listed_until = rules->changes[0].instant = INT64_MIN;
    rules->count = 1;
    if (!read_type(data, 0, &rules->changes[0]) || data->counts[NAME_BYTES] >= sizeof rules->names) return false;
    memset(rules->names, 0, sizeof rules->names);
    memcpy(rules->names, data->names, data->counts[NAME_BYTES]);
    for (size_t i = 0; i < data->counts[CHANGES]; i++) {
        change next = {.instant = (int64_t)big_endian(data->instants + i * sizeof(int64_t), sizeof(int64_t))};
        if (next.instant <= rules->listed_until || next.instant > LATEST_CHANGE) return false;
        if (!read_type(data, data->type_indices[i], &next)) return false;
        rules->listed_until = next.instant;
        const change *last = &rules->changes[rules->count - 1];
        if (next.offset != last->offset || next.name_at != last->name_at) rules->changes[rules->count++] = next;
    }
    return true;
}

/* It lies between two line feeds. If it is empty, the last offset stays. */
static bool read_footer(td_string footer, td_zone_rules *rules) {
    if (footer.size < 2 || footer.bytes[0] != '\n' || footer.bytes[footer.size - 1] != '\n') return false;
    int32_t last = rules->changes[rules->count - 1].offset;
    rules->yearly = (td_yearly_rule){.standard = last, .summer = last};
    return footer.size == 2 || td_read_yearly_rule((td_string){footer.bytes + 1, footer.size - 2}, &rules->yearly);
}

td_zone_rules *td_zone_rules_read(td_string file, bool *is_damaged) {
    block data;
    *is_damaged = !take_block(&file, sizeof(int32_t), &data) || !take_block(&file, sizeof(int64_t), &data) ||
                  data.counts[LEAP_SECONDS] > 0;
    if (*is_damaged) return NULL;
    td_zone_rules *rules = malloc(sizeof *rules + (data.counts[CHANGES] + 1) * sizeof(change));
    if (!rules || (read_changes(&data, rules) && read_footer(file, rules))) return rules;
    free(rules);
    *is_damaged = true;
    return NULL;
}

/* The last listed change that is not after `instant`. */
static size_t change_before(const td_zone_rules *rules, int64_t instant) {
    size_t first = 0;
    for (size_t left = rules->count; left > 1; left -= left / 2)
        if (rules->changes[first + left / 2].instant <= instant) first += left / 2;
    return first;
}

int32_t td_zone_rules_offset(const td_zone_rules *rules, int64_t instant) {
    if (instant > rules->listed_until) return td_yearly_offset(&rules->yearly, instant);
    return rules->changes[change_before(rules, instant)].offset;
}

const char *td_zone_rules_name(const td_zone_rules *rules, int64_t instant) {
    const td_yearly_rule *yearly = &rules->yearly;
    if (instant <= rules->listed_until || !*yearly->standard_name)
        return rules->names + rules->changes[change_before(rules, instant)].name_at;
    return td_yearly_offset(yearly, instant) == yearly->standard ? yearly->standard_name : yearly->summer_name;
}

int64_t td_zone_rules_next_change(const td_zone_rules *rules, int64_t instant) {
    if (instant >= rules->listed_until) return td_yearly_next_change(&rules->yearly, instant);
    size_t next = change_before(rules, instant) + 1;
    return next < rules->count ? rules->changes[next].instant
                               : td_yearly_next_change(&rules->yearly, rules->listed_until);
}

int32_t td_zone_rules_local_offset(const td_zone_rules *rules, int64_t local) {
    int32_t offset = td_zone_rules_offset(rules, local - TD_DAY);
    for (int64_t at = local - TD_DAY; (at = td_zone_rules_next_change(rules, at)) < local + TD_DAY;) {
        int32_t after = td_zone_rules_offset(rules, at);
        if (local - (after > offset ? after : offset) < at) break;
        offset = after;
    }
    return offset;
}
