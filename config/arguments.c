#include "config/sources.h"
#include "core/base/names.h"

static const char *const command_names[] = {[TD_COMMAND_SERVE] = "serve",
                                            [TD_COMMAND_RUN] = "run",
                                            [TD_COMMAND_CHECK] = "check",
                                            [TD_COMMAND_HEALTH] = "health",
                                            NULL};
static const char *const operand_names[] = {[TD_COMMAND_SERVE] = NULL,
                                            [TD_COMMAND_RUN] = "a FILE that holds the request, or - for standard input",
                                            [TD_COMMAND_CHECK] = "a DIR of pipelines",
                                            [TD_COMMAND_HEALTH] = NULL};

/* Moves `at` past the value too, when that is the next argument. */
static td_status read_flag(td_settings *settings, int argc, char *const *argv, int *at, td_error *err) {
    td_string value = td_str(strcmp(argv[*at], "-h") == 0 ? "--help" : argv[*at]);
    td_string flag = td_split(&value, '=');
    const td_option *option;
    TD_TRY(td_option_find(TD_FROM_FLAG, flag, &option, err));
    if (value.bytes) return td_option_set(settings, option, TD_FROM_FLAG, value.bytes, err);
    if (option->kind == TD_OPTION_SWITCH) return td_option_set(settings, option, TD_FROM_FLAG, "true", err);
    if (++*at == argc || td_starts_with(td_str(argv[*at]), "--"))
        return td_fail(err, TD_ERR_ARG, NULL, "%s needs a value: %s %s", flag.bytes, flag.bytes, option->placeholder);
    return td_option_set(settings, option, TD_FROM_FLAG, argv[*at], err);
}

static td_status read_command(td_config *config, td_string word, td_error *err) {
    int index = td_name_index(word, command_names);
    if (index < 0) {
        td_hint hint = td_hint_among(word, command_names);
        return td_fail(err, TD_ERR_ARG, NULL, "unknown command %s%s", td_quote(word).text, td_hint_text(&hint).text);
    }
    config->command = (td_command)index;
    return TD_OK;
}

static td_status read_operand(td_config *config, const char *word, td_error *err) {
    if (config->operand || !operand_names[config->command])
        return td_fail(err, TD_ERR_ARG, NULL, "%s is one argument too many for tensord %s", td_quote(td_str(word)).text,
                       command_names[config->command]);
    return td_copy_text(&config->operand, word, err);
}

static td_status check_command(const td_config *config, td_error *err) {
    if (operand_names[config->command] && !config->operand)
        return td_fail(err, TD_ERR_ARG, NULL, "tensord %s needs %s", command_names[config->command],
                       operand_names[config->command]);
    if ((config->accept || config->query) && config->command != TD_COMMAND_RUN)
        return td_fail(err, TD_ERR_ARG, NULL, "--%s is only for tensord run", config->accept ? "accept" : "query");
    if (config->pipeline && config->command != TD_COMMAND_RUN)
        return td_fail(err, TD_ERR_ARG, NULL, "--pipeline is only for tensord run; did you mean \"--pipelines\"?");
    return TD_OK;
}

td_status td_read_arguments(td_settings *settings, int argc, char *const *argv, td_error *err) {
    td_config *config = &settings->config;
    bool flags_ended = false, has_command = false;
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        if (!flags_ended && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && word[0] == '-' && word[1]) {
            TD_TRY(read_flag(settings, argc, argv, &at, err));
        } else {
            TD_TRY(has_command ? read_operand(config, word, err) : read_command(config, td_str(word), err));
            has_command = true;
        }
    }
    if (!settings->help && !settings->version) return check_command(config, err);
    config->command = settings->help ? TD_COMMAND_HELP : TD_COMMAND_VERSION;
    return TD_OK;
}
