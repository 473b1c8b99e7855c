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
/* Reading a file is charged enough to move a job off its event loop. */
enum { SEARCH_COST = 2000, READ_COST = 1000000 };

typedef struct {
    char name[NAME_ROOM];
    size_t name_size;
    const td_zone *zone; /* NULL until it is first used */
} listed_zone;

/* Only listed names reach cctz, so what it and this list hold is bounded by the zone data. */
static listed_zone listed[MOST_ZONES];
static size_t listed_count;

/* Guards the list, and is held whenever cctz holds its own lock. A fork waits for it, so a child finds both free. */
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

/* Looks where cctz does. */
static td_status open_zone_data(td_call *call, size_t arg, const char *name, FILE **file) {
    TD_TRY(td_call_charge(call, 1, READ_COST));
    TD_TRY(td_call_poll(call));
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
        if (is_link && rest.bytes) td_split(&rest, ' ');
        if (!rest.bytes || !(is_link || td_string_is(kind, "Z"))) continue;
        td_string name = td_split(&rest, ' ');
        if (name.size >= NAME_ROOM) continue;
        listed[count] = (listed_zone){.name_size = name.size};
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
    if (change <= last && td_zone_rules_next_change(rules, change) <= last) change = TD_MANY_CHANGES;
    return (td_zone_period){change, {td_zone_rules_offset(rules, first), td_zone_rules_offset(rules, last)}};
}

static td_status load(td_call *call, size_t arg, listed_zone *entry) {
    /* cctz would remember a failure to open the file, even a passing one. */
    FILE *file;
    TD_TRY(open_zone_data(call, arg, entry->name, &file));
    (void)fclose(file);

    td_zone *zone = malloc(sizeof *zone);
    if (!zone) return fail_to_read(call, entry->name);
    zone->rules = td_zone_rules_load(entry->name);
    if (!zone->rules) {
        free(zone);
        return td_fail_arg(call, arg, TD_ERR_ARG,
                           "the data of the time zone %s is damaged; reinstall the package tzdata, and restart",
                           entry->name);
    }
    for (int64_t i = 0; i < TD_PERIOD_COUNT; i++)
        zone->periods[i] = period_from(zone->rules, TD_FIRST_PERIOD_START + (i << TD_PERIOD_BITS));
    entry->zone = zone;
    return TD_OK;
}

static td_string name_of(const listed_zone *entry) {
    return (td_string){entry->name, entry->name_size};
}

static td_status find(td_call *call, size_t arg, td_string name, const td_zone **zone) {
    if (!listed_count) TD_TRY(read_names(call, arg));
    for (listed_zone *entry = listed; entry < listed + listed_count; entry++) {
        if (!td_string_equal(name, name_of(entry))) continue;
        if (!entry->zone) TD_TRY(load(call, arg, entry));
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
    td_status status = find(call, arg, name, zone);
    release_lock();
    return status;
}
