/* Files that the build puts into the program. */
#pragma once

#include "core/base/text.h"

extern const td_string td_explorer_page, td_openapi_components;
/* The page's Content-Security-Policy, which allows its one script and one style sheet by their hashes. */
extern const char td_explorer_policy[];
