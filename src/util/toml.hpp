// toml++, set up alike for every file that parses.
#pragma once

#define TOML_HEADER_ONLY 1

// Its parser asserts things that malformed text makes false, such as that a key follows "[[", just before
// it reports that very fault. So the assertions must neither abort nor, under NDEBUG, become assumptions.
#define TOML_ASSERT(condition) static_assert(true)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
