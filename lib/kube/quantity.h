#pragma once

#include <optional>
#include <string_view>

namespace goodput::kube {

/// Reads a Kubernetes quantity such as "8", "500m", "1.5Gi" or "1e3". Magnitudes are capped at
/// 2^63-1, as the API server caps them.
std::optional<double> parseQuantity(std::string_view text);

}  // namespace goodput::kube
