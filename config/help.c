#include "config/help.h"

#include "config/options.h"

static const char usage[] = "Tensor operations and feature pipelines over HTTP.\n"
                            "\n"
                            "Usage:\n"
                            "  tensord [serve] [options]\n"
                            "      Serve until SIGTERM or SIGINT.\n"
                            "  tensord run [--pipelines DIR] [--pipeline NAME] FILE\n"
                            "      Run one request body (- is standard input) with no server, and print the reply.\n"
                            "      A FILE named .csv, .tsv, .jsonl, .ndjson, .arrow, .arrows or .feather\n"
                            "      holds records for the pipeline.\n"
                            "      --accept and --query shape the reply, as Accept and a URL's query do.\n"
                            "  tensord check DIR\n"
                            "      Validate a folder of pipelines.\n"
                            "  tensord health [options]\n"
                            "      Exit 0 if the server at --host and --port is alive.\n"
                            "\n"
                            "Options:\n";

static const char rules[] = "\n"
                            "A flag (--max-queue) beats a variable (TENSORD_MAX_QUEUE), which beats a key of the\n"
                            "--config file (max_queue). A SIZE is 65536, 64MiB or 1.5GB. SECONDS may be fractional.\n";

static void print_option(FILE *out, const td_option *option) {
    (void)fprintf(out, "  %s", td_option_spelling(option, TD_FROM_FLAG).text);
    if (option->placeholder) (void)fprintf(out, " %s", option->placeholder);
    const char *fallback = option->fallback ? option->fallback : option->derived_from;
    if (fallback) (void)fprintf(out, "  (default: %s)", fallback);
    (void)fprintf(out, "\n      %s\n", option->summary);
}

void td_config_print_help(FILE *out) {
    (void)fputs(usage, out);
    for (size_t i = 0; i < TD_OPTION_COUNT; i++) print_option(out, &td_options[i]);
    (void)fputs(rules, out);
}
