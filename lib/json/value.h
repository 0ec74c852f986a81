#pragma once

#include <nlohmann/json_fwd.hpp>

namespace goodput {

/// JSON under construction. Sources that build it include <nlohmann/json.hpp>; reading goes
/// through json::View.
using Json = nlohmann::json;

}  // namespace goodput
