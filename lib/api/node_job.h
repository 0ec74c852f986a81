#pragma once

#include <optional>
#include <string_view>

#include "api/fields.h"
#include "json/value.h"
#include "model/jobs/node_job.h"

namespace goodput::api {

/// On every Job that the operator makes.
inline constexpr auto nodeJobLabel = "goodput.dev/node-job";

/// Absent if `view` is.
std::optional<model::JobRecipe> decodeJobRecipe(json::View view, const std::string& field,
                                                model::Duration defaultTimeout, Problems& problems);
/// The template's Job, bound to the node. It ends by its timeout, and goes with the node.
Json encodeJob(const model::JobOrder& order);
model::NodeJob decodeJob(json::View object);

}  // namespace goodput::api
