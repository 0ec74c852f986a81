#pragma once

#include <optional>
#include <string_view>

#include "model/pod.h"

namespace goodput::api {

/// Null where a pod declares nothing.
model::Shared<model::Hints> decodeHints(const model::Labels& annotations);

}  // namespace goodput::api
