/* The one table of options, which drives the flags, the variables, the file and the help. */
#pragma once

#include "config/config.h"

#define TD_MAX_WORKERS 1024 /* libuv's limit */
#define TD_MAX_LOOPS 16

enum { TD_OPTION_COUNT = 25 };

/* In rising precedence. */
typedef enum { TD_FROM_DEFAULT, TD_FROM_FILE, TD_FROM_ENVIRONMENT, TD_FROM_FLAG } td_source;

typedef enum {
    TD_OPTION_SWITCH,
    TD_OPTION_TEXT,
    TD_OPTION_PATH,
    TD_OPTION_NUMBER,
    TD_OPTION_SIZE,
    TD_OPTION_SECONDS,
} td_option_kind;

/* A configuration while its sources are being read, in any order. */
typedef struct {
    td_config config;
    char *config_file;
    bool help, version;
    td_source sources[TD_OPTION_COUNT];
} td_settings;

typedef struct {
    const char *name;        /* as a key of the file */
    const char *placeholder; /* for the value, in the help */
    td_option_kind kind;
    size_t offset; /* in td_settings */
    const char *summary;
    const char *fallback;     /* the default, as it would be typed */
    const char *derived_from; /* describes a default that depends on the machine */
    const char *min, *max;    /* as they would be typed */
    td_source lowest_source;  /* sources of lower precedence do not know the option */
} td_option;

extern const td_option td_options[];

/* max_queue, TENSORD_MAX_QUEUE or --max-queue. */
td_phrase td_option_spelling(const td_option *option, td_source source);

/* Fails with the nearest name that the source knows. */
td_status td_option_find(td_source source, td_string spelling, const td_option **option, td_error *err);

/* Does nothing if a source of higher precedence has set the option. */
td_status td_option_set(td_settings *settings, const td_option *option, td_source source, const char *text,
                        td_error *err);

td_status td_copy_text(char **field, const char *text, td_error *err);
