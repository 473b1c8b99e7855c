#include "core/ops/time/zone.h"

#include "core/base/calendar.h"
#include "core/base/names.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The data has about 600 names, of up to 32 bytes. */
enum { MOST_ZONES = 1024, NAME_ROOM = 48, LINE_ROOM = 256 };
enum { FILE_ROOM = 64 << 10 }; /* the largest zone has 4 KB */
/* Reading a file is charged enough to move a job off its event loop. */
enum { SEARCH_COST = 2000, READ_COST = 1000000 };

typedef struct {
    char name[NAME_ROOM];
    char target[NAME_ROOM]; /* the zone that this is another name for, or empty */
    size_t name_size;
    const td_zone *zone; /* NULL until it is first used */
} listed_zone;

/* Only listed names are opened, so what is kept is bounded by the zone data: a few megabytes for all of it. */
static listed_zone listed[MOST_ZONES];
static size_t listed_count;

/* Guards the list. A fork waits for it, so a child finds it free. Nothing
 * may charge or poll under it: a poll can wait for Python's lock, which the forking thread holds. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

static td_status fail_to_read(td_call *call, const char *name) {
    return td_fail(call->err, TD_ERR_BUSY, NULL, "%s of the time zone data cannot be read at present", name);
}

static td_status open_zone_data(td_call *call, size_t arg, const char *name, FILE **file) {
    const char *folder = getenv("TZDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
    *file = fopen(path, "re");
    if (*file) return TD_OK;
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) return fail_to_read(call, name);
    return td_fail_arg(call, arg, TD_ERR_ARG,
                       "timezone needs the file %s of the time zone data; install the package %s, or use UTC", name,
                       listed_count ? "tzdata, and for an old name tzdata-legacy" : "tzdata");
}

/* tzdata.zi is the source of the other files. A zone is "Z NAME ...", and another name for one is "L TARGET NAME". */
static td_status read_names(td_call *call, size_t arg) {
    FILE *file;
    TD_TRY(open_zone_data(call, arg, "tzdata.zi", &file));
    size_t count = 0;
    char line[LINE_ROOM];
    while (count < MOST_ZONES && fgets(line, sizeof line, file)) {
        td_string rest = td_trim(td_str(line)), kind = td_split(&rest, ' ');
        bool is_link = td_string_is(kind, "L");
        td_string target = is_link && rest.bytes ? td_split(&rest, ' ') : td_str("");
        if (!rest.bytes || !(is_link || td_string_is(kind, "Z"))) continue;
        td_string name = td_split(&rest, ' ');
        if (name.size >= NAME_ROOM || target.size >= NAME_ROOM) continue;
        listed[count] = (listed_zone){.name_size = name.size};
        memcpy(listed[count].target, target.bytes, target.size);
        memcpy(listed[count++].name, name.bytes, name.size);
    }
    bool failed = ferror(file);
    (void)fclose(file);
    if (failed) return fail_to_read(call, "tzdata.zi");
    listed_count = count;
    return TD_OK;
}

/* The margins let a local time, which is less than a day from its instant, use the same period. */
static td_zone_period period_from(const td_zone_rules *rules, int64_t start) {
    int64_t first = start - TD_DAY, last = start + (INT64_C(1) << TD_PERIOD_BITS) + TD_DAY;
    int64_t change = td_zone_rules_next_change(rules, first);
    if (change > last)
        change = INT64_MAX;
    else if (td_zone_rules_next_change(rules, change) <= last)
        change = TD_MANY_CHANGES;
    return (td_zone_period){change, {td_zone_rules_offset(rules, first), td_zone_rules_offset(rules, last)}};
}

/* NULL if there is no memory. */
static td_zone *tabulate(const td_zone_rules *rules) {
    static td_zone_period distinct[TD_PERIOD_COUNT]; /* under the lock */
    uint16_t places[TD_PERIOD_COUNT], count = 0;
    for (int64_t i = 0; i < TD_PERIOD_COUNT; i++) {
        distinct[count] = period_from(rules, TD_FIRST_PERIOD_START + (i << TD_PERIOD_BITS));
        uint16_t place = 0;
        while (memcmp(&distinct[place], &distinct[count], sizeof *distinct) != 0) place++;
        places[i] = (uint16_t)(place * sizeof *distinct);
        if (place == count) count++;
    }
    td_zone *zone = malloc(sizeof *zone + count * sizeof *distinct);
    if (!zone) return NULL;
    zone->rules = rules;
    memcpy(zone->places, places, sizeof places);
    memcpy(zone->periods, distinct, count * sizeof *distinct);
    return zone;
}

static td_status load(td_call *call, size_t arg, listed_zone *entry) {
    static char bytes[FILE_ROOM]; /* under the lock */
    FILE *file;
    TD_TRY(open_zone_data(call, arg, entry->name, &file));
    size_t size = fread(bytes, 1, sizeof bytes, file);
    bool failed = ferror(file), is_damaged = false;
    (void)fclose(file);

    td_zone_rules *rules = failed ? NULL : td_zone_rules_read((td_string){bytes, size}, &is_damaged);
    if (is_damaged)
        return td_fail_arg(call, arg, TD_ERR_ARG,
                           "the data of the time zone %s is damaged; reinstall the package tzdata", entry->name);
    entry->zone = rules ? tabulate(rules) : NULL;
    if (entry->zone) return TD_OK;
    free(rules);
    return fail_to_read(call, entry->name);
}

static td_string name_of(const listed_zone *entry) {
    return (td_string){entry->name, entry->name_size};
}

static listed_zone *named(td_string name) {
    for (listed_zone *entry = listed; entry < listed + listed_count; entry++)
        if (td_string_equal(name, name_of(entry))) return entry;
    return NULL;
}

/* Leaves *zone NULL if a file must be read, and `may_read` is false. All the names of a zone share one copy of it. */
static td_status find(td_call *call, size_t arg, td_string name, bool may_read, const td_zone **zone) {
    if (!listed_count && !may_read) return TD_OK;
    if (!listed_count) TD_TRY(read_names(call, arg));
    listed_zone *entry = named(name);
    if (entry) {
        if (!entry->zone && may_read) {
            listed_zone *target = named(td_str(entry->target));
            if (!target) target = entry;
            if (!target->zone) TD_TRY(load(call, arg, target));
            entry->zone = target->zone;
        }
        *zone = entry->zone;
        return TD_OK;
    }
    td_hint hint = {.typed = name};
    for (size_t i = 0; i < listed_count; i++) td_hint_offer(&hint, name_of(&listed[i]));
    return td_fail_arg(call, arg, TD_ERR_ARG, "timezone %s is not the name of a time zone%s", td_quote(name).text,
                       td_hint_is_close(&hint) ? td_hint_text(&hint).text : ", such as UTC or America/New_York");
}

td_status td_call_zone(td_call *call, size_t arg, const td_zone **zone) {
    *zone = NULL;
    if (!call->args[arg].given) return TD_OK;
    td_string name = *(const td_string *)call->args[arg].tensor.data;
    if (td_string_is(name, "UTC")) return TD_OK;
    TD_TRY(td_call_charge(call, 1, SEARCH_COST));
    take_lock();
    td_status status = find(call, arg, name, false, zone);
    release_lock();
    if (status != TD_OK || *zone) return status;
    TD_TRY(td_call_charge(call, 1, READ_COST));
    TD_TRY(td_call_poll(call));
    take_lock();
    status = find(call, arg, name, true, zone);
    release_lock();
    return status;
}
