#pragma once

#include <optional>
#include <string_view>

#include "model/pod.h"

namespace goodput::api {

/// Null where a pod declares nothing.
model::Shared<model::Hints> decodeHints(const model::Labels& annotations);

/// A whole number from 1 to 65,535, which covers ports and the sizes of gangs.
std::optional<int> parseCount(std::string_view text);

}  // namespace goodput::api
