/* An input is a pattern, a rewrite and a text, with a zero byte between them. It goes to each operator that reads
 * characters. */
#include "tests/fuzz/harness.h"

#include <stdio.h>

enum { MOST_BYTES = 512, ESCAPED_BYTES = 6 * MOST_BYTES + 1 };

/* Writes the next part of the input as the inside of a JSON string. */
static void escape_part(td_string *rest, char out[ESCAPED_BYTES]) {
    td_string part = rest->bytes ? td_split(rest, '\0') : td_str("");
    for (size_t i = 0; i < part.size; i++) {
        unsigned char byte = (unsigned char)part.bytes[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            out += snprintf(out, sizeof "\\u0000", "\\u%04x", byte);
        else
            *out++ = (char)byte;
    }
    *out = '\0';
}

static void send_text(const char *op_and_query, const char *args, const char *text) {
    char request[4 * ESCAPED_BYTES];
    (void)snprintf(request, sizeof request, "/v1/ops/%s\n{\"args\":{%s},\"inputs\":{\"x\":[\"%s\",\"\"]}}",
                   op_and_query, args, text);
    fuzz_request("POST", td_str(request), TD_HEADER_CONTENT_TYPE, td_str(TD_JSON_TYPE));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > MOST_BYTES) return 0;
    char pattern[ESCAPED_BYTES], rewrite[ESCAPED_BYTES], text[ESCAPED_BYTES], args[2 * ESCAPED_BYTES + 64];
    td_string rest = fuzz_input(data, size);
    escape_part(&rest, pattern);
    escape_part(&rest, rewrite);
    escape_part(&rest, text);

    (void)snprintf(args, sizeof args, "\"pattern\":\"%s\"", pattern);
    send_text("RegexFullMatch", args, text);
    send_text("RegexFindAll", args, text);
    send_text("RegexExtract", args, text);
    (void)snprintf(args, sizeof args, "\"pattern\":\"%s\",\"rewrite\":\"%s\"", pattern, rewrite);
    send_text("RegexReplace", args, text);
    send_text("Substring?start=-12&end=20", "", text);
    send_text("StringCase", "", text);
    send_text("UnicodeNormalize?form=NFKC", "", text);
    return 0;
}
