#include "core/stored/gap_words.h"

#include "core/base/names.h"

uint32_t td_gap_word_bit(td_string text) {
    static const char *const words[] = {"",         "NA",     "N/A",     "n/a",     "None",     "null", "NULL",
                                        "NaN",      "nan",    "-NaN",    "-nan",    "<NA>",     "#NA",  "#N/A",
                                        "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN", NULL};
    int found = td_name_index(text, words);
    return found < 0 ? 0 : 1U << found;
}
