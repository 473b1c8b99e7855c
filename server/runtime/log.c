#include "server/runtime/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static char waiting_lines[1 << 20];
td_outlet td_standard_error = TD_OUTLET(STDERR_FILENO, waiting_lines);

void td_log_fields(const char *level, const char *message, json_t *fields) {
    struct timespec now;
    struct tm utc;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    json_t *line = json_pack("{s:s,s:s,s:s}", "time", td_phrase_of("%s.%03ldZ", seconds, now.tv_nsec / 1000000).text,
                             "level", level, "message", message);
    json_object_update(line, fields);
    char *text = json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    if (text) td_outlet_put(&td_standard_error, text);
    free(text);
    json_decref(line);
    json_decref(fields);
}

void td_log(const char *level, const char *format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    td_utf8_repair(message);
    td_log_fields(level, message, NULL);
}
