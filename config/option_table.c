#include "config/options.h"

#include <stddef.h>

#define AT(field) offsetof(td_settings, field)
#define LARGEST_SIZE "1024TiB"
#define QUOTED(number) #number
#define TEXT(constant) QUOTED(constant)
#define DAY "86400"

const td_option td_options[] = {
    {"host", "ADDRESS", TD_OPTION_TEXT, AT(config.host), "IPv4 or IPv6 address to listen on.", .fallback = "127.0.0.1"},
    {"port", "N", TD_OPTION_NUMBER, AT(config.port), "Port to listen on; 0 picks a free one.", .fallback = "8080",
     .min = "0", .max = "65535"},
    {"config", "FILE", TD_OPTION_PATH, AT(config_file), "JSON file of options.", .lowest_source = TD_FROM_ENVIRONMENT},
    {"pipelines", "DIR", TD_OPTION_PATH, AT(config.pipelines), "Folder of stored pipelines; SIGHUP reloads it."},
    {"watch", NULL, TD_OPTION_SWITCH, AT(config.watch), "Reload when the files of --pipelines change."},
    {"pipeline", "NAME", TD_OPTION_TEXT, AT(config.pipeline), "For run: the stored pipeline that takes the request.",
     .lowest_source = TD_FROM_FLAG},
    {"accept", "TYPE", TD_OPTION_TEXT, AT(config.accept), "For run: the reply's format, such as text/csv.",
     .lowest_source = TD_FROM_FLAG},
    {"query", "TEXT", TD_OPTION_TEXT, AT(config.query), "For run: a URL's options, such as keep=id&errors=skip.",
     .lowest_source = TD_FROM_FLAG},
    {"auth_token_file", "FILE", TD_OPTION_PATH, AT(config.auth_token_file), "Bearer tokens, one a line."},
    {"access_log", NULL, TD_OPTION_SWITCH, AT(config.access_log), "Log a line for each request."},
    {"reveal_constants", NULL, TD_OPTION_SWITCH, AT(config.reveal_constants),
     "Show stored pipelines' constants, args, feature names and all steps' values, in errors too."},
    {"workers", "N", TD_OPTION_NUMBER, AT(config.workers), "Threads that run large jobs.",
     .derived_from = "usable CPUs", .min = "1", .max = TEXT(TD_MAX_WORKERS)},
    {"loops", "N", TD_OPTION_NUMBER, AT(config.loops), "Event-loop threads, which also run small jobs.",
     .derived_from = "usable CPUs, at most " TEXT(TD_MAX_LOOPS), .min = "1", .max = TEXT(TD_MAX_LOOPS)},
    {"inline_bytes", "SIZE", TD_OPTION_SIZE, AT(config.inline_bytes),
     "A job this small, in body and in planned work, skips the workers; 0 queues every job.", .fallback = "1MiB",
     .min = "0", .max = LARGEST_SIZE},
    {"isa", "NAME", TD_OPTION_TEXT, AT(config.isa), "Instruction set of the kernels: auto, scalar, avx2 or avx512.",
     .fallback = "auto"},
    {"max_body_bytes", "SIZE", TD_OPTION_SIZE, AT(config.max_body_bytes),
     "Largest request body, after decompression; past it, 413.", .fallback = "256MiB", .min = "1", .max = LARGEST_SIZE},
    {"max_request_memory", "SIZE", TD_OPTION_SIZE, AT(config.max_request_memory),
     "All that one request may allocate, at most --max-memory; past it, 413.", .fallback = "1GiB", .min = "1",
     .max = LARGEST_SIZE},
    {"max_memory", "SIZE", TD_OPTION_SIZE, AT(config.max_memory),
     "All that requests may allocate together; past it, 503.", .derived_from = "half the usable memory", .min = "1",
     .max = LARGEST_SIZE},
    {"max_queue", "N", TD_OPTION_NUMBER, AT(config.max_queue), "Jobs that may wait for a worker; past it, 503.",
     .fallback = "1024", .min = "1", .max = "1000000"},
    {"max_connections", "N", TD_OPTION_NUMBER, AT(config.max_connections),
     "Open connections; past it, clients wait to be accepted.", .fallback = "4096", .min = "1", .max = "1000000"},
    {"idle_timeout", "SECONDS", TD_OPTION_SECONDS, AT(config.idle_timeout_ms),
     "How long an idle connection stays open.", .fallback = "75", .min = "0.001", .max = DAY},
    {"request_timeout", "SECONDS", TD_OPTION_SECONDS, AT(config.request_timeout_ms),
     "Time for a request, from its first byte; past it, 408 or 504.", .fallback = "30", .min = "0.001", .max = DAY},
    {"drain_seconds", "SECONDS", TD_OPTION_SECONDS, AT(config.drain_ms),
     "How long to keep serving after SIGTERM, with readiness failing.", .fallback = "0", .min = "0", .max = DAY},
    {"help", NULL, TD_OPTION_SWITCH, AT(help), "Print the usage and exit.", .lowest_source = TD_FROM_FLAG},
    {"version", NULL, TD_OPTION_SWITCH, AT(version), "Print the version and exit.", .lowest_source = TD_FROM_FLAG},
};

_Static_assert(sizeof td_options / sizeof *td_options == TD_OPTION_COUNT, "TD_OPTION_COUNT must count the table");
