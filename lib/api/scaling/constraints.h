#pragma once

#include <string>
#include <string_view>

#include "json/view.h"
#include "model/constraints.h"
#include "model/object.h"

namespace goodput::api {

std::vector<model::Toleration> decodeTolerations(json::View spec);
/// A NodeSelector: a list of `nodeSelectorTerms`.
model::NodeAffinity decodeNodeAffinity(json::View selector);

/// Of a pod's spec. Null where it has none; pods decoded one after another share equal ones.
/// `tie` is a reason for `unmovable` that the spec does not show.
model::Shared<model::Constraints> decodeConstraints(json::View spec, const model::Meta& pod,
                                                    std::string_view tie = {},
                                                    std::string_view ownScheduler = {});
/// A DaemonSet's pod never moves, and each has an affinity to its own node. Without that, all the
/// set's pods share one value.
model::Shared<model::Constraints> decodeDaemonConstraints(json::View spec, const model::Meta& pod);

}  // namespace goodput::api
