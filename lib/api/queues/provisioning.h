#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/kinds.h"
#include "json/value.h"
#include "json/view.h"
#include "model/scaling/types/action.h"
#include "model/scaling/types/queues.h"

/// Cluster Autoscaler's ProvisioningRequests.
namespace goodput::api::provisioning {

inline const Kind requests{{"autoscaling.x-k8s.io", "v1", "provisioningrequests"},
                           "ProvisioningRequest"};
inline const Kind podTemplates{{"", "v1", "podtemplates"}, "PodTemplate"};
inline const std::vector<std::string> olderVersions{"v1beta1"};

struct Request {
  /// Without its templates.
  model::scaling::CapacityRequest request;
  /// The names of its PodTemplates, each with a count.
  std::vector<std::pair<std::string, int>> podSets;
  std::string resourceVersion;
  /// As JSON.
  std::string conditions;
};

/// One of a class that we do not serve comes out as closed.
Request decodeRequest(json::View object);
model::Pod decodePodTemplate(json::View object);

/// With a stand-in from each template. `find` gives null for a name that has none.
model::scaling::CapacityRequest withTemplates(
    const Request& request,
    const std::function<model::Shared<model::Pod>(const std::string&)>& find);

/// A merge patch for the status. Null where it says so already. `why` explains a wait.
Json answerPatch(const Request& request, const model::scaling::AnswerRequest& answer,
                 std::string_view why, model::Time now);

}  // namespace goodput::api::provisioning
