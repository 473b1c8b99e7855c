/* This folder's part of the registry, in the order of the listing. */
#pragma once

// clang-format off
#define TD_FEATURES_OPERATORS(X)
// clang-format on
