#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "json/view.h"
#include "model/placement/score.h"

/// kube-scheduler's extender protocol, with `nodeCacheCapable: true`.
namespace goodput::api {

/// The nodes on offer. They live as long as the request does.
std::vector<std::string_view> decodeCandidates(json::View request);

/// Keeps the nodes that the pod fits or, if it fits none, those that it overbooks least.
std::string encodeFiltered(std::span<const std::string_view> nodes,
                           std::span<const model::placement::Fit> fits);
std::string encodePriorities(std::span<const std::string_view> nodes,
                             std::span<const model::placement::Fit> fits);

}  // namespace goodput::api
