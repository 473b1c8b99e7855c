#include "core/rows/csv/cut.h"

static bool opens_cell(const td_csv *row, const char *quote) {
    while (!row->keeps_spaces && quote > row->at && quote[-1] == ' ') quote--;
    return quote == row->at || quote[-1] == row->separator;
}

/* Most cells are too short to be worth a call of memchr. */
static const char *pass_quoted(const char *at, const char *end) {
    while ((at = td_csv_find_cell_end(at, end, '"')) < end) {
        if (*at++ != '"') continue;
        if (at == end || *at != '"') break;
        at++;
    }
    return at;
}

void td_csv_pass_row(td_csv *csv) {
    const char *at = csv->at;
    /* Only a quote can keep a line end from ending the row, so the search stops at those in place of separators. */
    while ((at = td_csv_find_cell_end(at, csv->end, '"')) < csv->end && *at == '"')
        at = opens_cell(csv, at) ? pass_quoted(at + 1, csv->end) : at + 1;
    csv->at = at;
}
