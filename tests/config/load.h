/* Loads a configuration from a command line and an environment that are written as lists. */
#pragma once

#include "config/load.h"
#include "tests/config/fixture.h"

#define ARGS(...) ((char *const[]){"tensord", __VA_ARGS__, NULL})
#define ENV(...) ((char *const[]){__VA_ARGS__, NULL})
#define NO_ARGS ARGS(NULL)
#define NO_ENV ENV(NULL)

/* The outcome of the last load. */
static td_config config;
static td_error warnings;

static inline void note_warning(const char *message) {
    td_error_append(&warnings, "%s\n", message);
}

static inline td_status try_load(char *const *argv, char *const *environment, td_error *err) {
    int argc = 0;
    while (argv[argc]) argc++;
    td_config_release(&config);
    warnings = (td_error){0};
    return td_config_load(&config, argc, argv, environment, note_warning, err);
}

static inline void load(char *const *argv, char *const *environment) {
    td_error err;
    if (try_load(argv, environment, &err) != TD_OK) fail_msg("refused: %s", td_error_message(&err).text);
}

static inline void assert_refused(char *const *argv, char *const *environment, const char *message) {
    td_error err;
    if (try_load(argv, environment, &err) == TD_OK) fail_msg("accepted, where \"%s\" is due", message);
    assert_mentions(td_error_message(&err).text, message);
}
