/* Prints the fields that the header beside it adds to 0.2.0's, whose program covers the rest. */
#include "tensord.h"

#include <stdio.h>
#include <string.h>

static void print_refusal(const char *file) {
    tensord_error error;
    if (tensord_load_files(&(tensord_file){"refused.json", file, strlen(file)}, 1, &error)) return;
    printf("%s step %d, line %d\n", error.code, (int)error.step, (int)error.line);
}

int main(void) {
    print_refusal("{\"format\":1,\n\n\"steps\":]}");
    print_refusal("{\"format\":1,\"inputs\":{\"n\":{\"dtype\":\"int64\"}},\"outputs\":[\"b\"],\"steps\":["
                  "{\"op\":\"Abs\",\"inputs\":[\"n\"],\"outputs\":[\"a\"]},"
                  "{\"op\":\"Not\",\"inputs\":[\"a\"],\"outputs\":[\"b\"]}]}");
    return 0;
}
