#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/value.h"

namespace goodput::cli {

/// Whether `self` meets a CRD's validation rule. It knows the part of CEL that our schemas need
/// for policies and prices; any other rule gives nothing, and is left to the API server.
std::optional<bool> meetsRule(std::string_view rule, const Json& self);

/// Whether a schema's pattern occurs in the text.
bool matchesPattern(const std::string& pattern, const std::string& text);

}  // namespace goodput::cli
