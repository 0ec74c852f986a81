#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "api/queues/kueue.h"
#include "base/text.h"
#include "cli/live/checkup.h"
#include "model/names.h"

namespace goodput::cli {
namespace {

namespace kueue = api::kueue;

/// Admission gates are on by default from this release.
constexpr int firstGatingMinor = 19;

bool ignoresGatesByVersion(const Objects& deployments) {
  for (const auto& deployment : deployments) {
    for (const auto container : deployment["spec"]["template"]["spec"]["containers"].items()) {
      constexpr std::string_view tag = "/kueue:v0.";
      const std::string_view image = container["image"].text();
      const auto at = image.find(tag);
      if (at == std::string_view::npos) continue;
      const std::string_view rest = image.substr(at + tag.size());
      const auto minor = base::parseNumber(rest.substr(0, rest.find('.')));
      const std::string arguments = container["args"].dump();
      if (arguments.find("AdmissionGatedBy=true") != std::string::npos) return false;
      return arguments.find("AdmissionGatedBy=false") != std::string::npos ||
             (minor && *minor < firstGatingMinor);
    }
  }
  return false;
}

/// What Kueue has made of the Jobs that have our gate; absent while none has a Workload.
std::optional<bool> heedsGates(Session& session, const Objects& workloads) {
  std::set<std::string> gatedJobs;
  for (const auto& job :
       session.tryList(api::jobs, {}, {.labels = std::string(model::names::queueName)})
           .value_or(Objects())) {
    if (kueue::hasOurGate(job.root())) gatedJobs.insert(job["metadata"]["uid"].string());
  }
  std::optional<bool> heeds;
  for (const auto& workload : workloads) {
    for (const auto owner : workload["metadata"]["ownerReferences"].items()) {
      if (gatedJobs.contains(owner["uid"].string()))
        heeds = heeds.value_or(false) || kueue::hasOurGate(workload.root());
    }
  }
  return heeds;
}

}  // namespace

std::vector<Gap> kueueGaps(Session& session, const Objects& deployments) {
  const auto version = session.client().preferredVersion(kueue::workloads.group);
  if (!version) return {};
  const auto workloads = session.tryList(kueue::workloads).value_or(Objects());
  const bool current = session.client().find("/apis/" + kueue::workloads.apiVersion()).has_value();
  if (current && heedsGates(session, workloads).value_or(!ignoresGatesByVersion(deployments)))
    return {};
  return {{false,
           "queues",
           fmt::format("This Kueue ignores the annotation {}, so Goodput cannot hold its jobs: "
                       "they start whenever they have "
                       "quota, even on a full tier. Bills, taints, storage scaling and priorities "
                       "work, and no node is "
                       "bought above the ceiling.",
                       model::names::gatedBy),
           {},
           "Upgrade Kueue to 0.19, or turn on its feature gate AdmissionGatedBy. Let its queues "
           "drain first, or run "
           "`kubectl goodput cleanup`: it refuses to add a gate to a Workload that exists."}};
}

}  // namespace goodput::cli
