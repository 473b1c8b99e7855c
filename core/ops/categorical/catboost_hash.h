/* CatBoost's hash of a category. */
#pragma once

#include "core/base/text.h"

/* The low half of CityHash64 as it was in version 1.0. FarmHash and Abseil hold later versions, with other results. */
uint32_t td_catboost_hash(td_string text);
