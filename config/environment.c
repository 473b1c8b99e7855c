#include "config/sources.h"

/* Kubernetes describes a Service named tensord to every pod beside it, in variables that look like ours. */
static bool is_from_kubernetes(td_string variable) {
    static const char port_prefix[] = "TENSORD_PORT_";
    return td_starts_with(variable, "TENSORD_PORT=tcp://") || td_starts_with(variable, "TENSORD_SERVICE_HOST=") ||
           td_starts_with(variable, "TENSORD_SERVICE_PORT") ||
           (td_starts_with(variable, port_prefix) && td_is_digit(variable.bytes[sizeof port_prefix - 1]));
}

td_status td_read_environment(td_settings *settings, char *const *environment, void (*warn)(const char *message),
                              td_error *err) {
    for (; *environment; environment++) {
        td_string rest = td_str(*environment);
        if (!td_starts_with(rest, "TENSORD_") || is_from_kubernetes(rest)) continue;
        td_string name = td_split(&rest, '=');
        const td_option *option;
        td_error unknown;
        if (td_option_find(TD_FROM_ENVIRONMENT, name, &option, &unknown) == TD_OK)
            TD_TRY(td_option_set(settings, option, TD_FROM_ENVIRONMENT, rest.bytes ? rest.bytes : "", err));
        else
            warn(unknown.reason);
    }
    return TD_OK;
}
