/* What descriptions are written with. */
#pragma once

#include "core/io/output.h"

/* About what it takes to build and write one small object. */
enum { TD_WORK_PER_ENTRY = 8 << 10 };

/* Counts work. False once the output has failed, so that loops can stop. */
bool td_document_charge(td_output *out, uint64_t work);
/* Writes a value whose syntax has been checked, with every digit as it stands. Only white space goes, NaN and the
 * infinities get quotes, and a lone surrogate becomes U+FFFD. */
void td_document_write_verbatim(td_output *out, td_string text);

/* Each writes a comma and a member. The key needs no escapes, and the text is UTF-8. */
void td_write_key(td_output *out, const char *key);
void td_write_text_member(td_output *out, const char *key, td_string text);
void td_write_flag_member(td_output *out, const char *key, bool flag);
/* Writes {"name":NAME, for other members to follow. */
void td_write_named_start(td_output *out, td_string name);
