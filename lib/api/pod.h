#pragma once

#include <optional>
#include <string_view>

#include "json/value.h"
#include "json/view.h"
#include "model/pod.h"

namespace goodput::api {

/// A field selector. A batch cluster keeps far more finished pods than running ones.
inline constexpr auto unfinishedPods = "status.phase!=Succeeded,status.phase!=Failed";
inline constexpr auto finishedPods =
    "status.phase!=Pending,status.phase!=Running,status.phase!=Unknown";

/// The chart's default `scheduler.name`.
inline constexpr auto defaultOwnScheduler = "goodput";

model::Pod decodePod(json::View object);
/// The same, where the chart's scheduler has another name.
model::Pod decodePodKnowing(std::string_view ownScheduler, json::View object);
/// When the last of its containers ended; absent if none shows that.
std::optional<model::Time> decodeFinishedAt(json::View pod);

/// The pod that a template of this workload would give.
model::Pod decodeStandIn(json::View podTemplate, const model::Workload& workload,
                         model::Time created);
/// Where GPU nodes are tainted with their resource's name, admission adds tolerations for that.
model::Constraints withGpuTolerations(const model::Pod& pod);

/// What a pod spec asks for, as the scheduler counts it.
model::Resources decodeRequests(json::View spec);

}  // namespace goodput::api
