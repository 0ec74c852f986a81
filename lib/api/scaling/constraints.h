#pragma once

#include <string>

#include "json/view.h"
#include "model/constraints.h"
#include "model/object.h"

namespace goodput::api {

/// A NodeSelector: a list of `nodeSelectorTerms`.
model::NodeAffinity decodeNodeAffinity(json::View selector);

/// Of a pod's spec. Null where it has none; pods decoded one after another share equal ones.
model::Shared<model::Constraints> decodeConstraints(json::View spec, const model::Meta& pod);
/// A DaemonSet's pod never moves, and each names its own node, so only its ports are kept.
model::Shared<model::Constraints> decodeDaemonConstraints(json::View spec);

}  // namespace goodput::api
