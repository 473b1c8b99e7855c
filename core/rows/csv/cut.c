#include "core/rows/csv/cut.h"

static bool opens_cell(const td_csv *row, const char *quote) {
    while (!row->keeps_spaces && quote > row->at && quote[-1] == ' ') quote--;
    return quote == row->at || quote[-1] == row->separator;
}

static const char *pass_quoted(const char *content, const char *end) {
    for (const char *quote; (quote = memchr(content, '"', (size_t)(end - content))); content = quote + 2)
        if (quote + 1 == end || quote[1] != '"') return quote + 1;
    return end;
}

void td_csv_pass_row(td_csv *csv) {
    const char *at = csv->at;
    /* Only a quote can keep a line end from ending the row, so the search stops at those in place of separators. */
    while ((at = td_csv_find_cell_end(at, csv->end, '"')) < csv->end && *at == '"')
        at = opens_cell(csv, at) ? pass_quoted(at + 1, csv->end) : at + 1;
    csv->at = at;
}
