#include "server/runtime/address.h"

#include <inttypes.h>

/* An IPv6 address may be written as in a URL: [::1]. */
static td_string without_brackets(td_string host) {
    bool is_enclosed = host.size > 2 && host.bytes[0] == '[' && host.bytes[host.size - 1] == ']';
    return is_enclosed ? (td_string){host.bytes + 1, host.size - 2} : host;
}

td_status td_resolve_address(const td_config *config, struct addrinfo **found, td_error *err) {
    td_string host = without_brackets(td_str(config->host));
    if (td_starts_with(host, "["))
        return td_fail(err, TD_ERR_ARG, NULL, "--host %s: write an IPv6 address as ::1 or [::1]", td_quote(host).text);
    td_phrase name = td_phrase_of("%.*s", (int)host.size, host.bytes);
    td_phrase port = td_phrase_of("%" PRIu64, config->port);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(name.text, port.text, &wanted, found);
    if (failure) return td_fail(err, TD_ERR_ARG, NULL, "--host %s: %s", td_quote(host).text, gai_strerror(failure));
    return TD_OK;
}
