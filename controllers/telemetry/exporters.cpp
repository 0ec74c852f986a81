#include "controllers/telemetry/exporters.h"

#include <algorithm>

#include "api/kinds.h"

namespace goodput::controllers {
namespace {

bool hasExporterHostPath(json::View pod) {
  return std::ranges::any_of(pod["spec"]["volumes"].items(), [](json::View volume) {
    return telemetry::isExporterHostPath(volume["hostPath"]["path"].text());
  });
}

}  // namespace

std::vector<Exporter> ExporterFinder::find(const std::vector<telemetry::ScrapeRule>& rules,
                                           const model::Fleet& fleet) {
  std::vector<Exporter> found;
  for (const model::FleetNode& member : fleet.members) {
    for (const auto& pod : member.pods) {
      if (pod->phase != model::Pod::Phase::Running || pod->ip.empty()) continue;
      const auto first = std::ssize(found);
      for (const telemetry::ScrapeRule& rule : rules) {
        const auto covers = [&](const Exporter& each) {
          return each.rule.port == rule.port && each.rule.https == rule.https &&
                 each.rule.ofTenants() == rule.ofTenants();
        };
        if (std::none_of(found.begin() + first, found.end(), covers) && admits(rule, *pod)) {
          found.push_back({rule, *pod, *member.node});
        }
      }
    }
  }
  return found;
}

bool ExporterFinder::admits(const telemetry::ScrapeRule& rule, const model::Pod& pod) {
  if (!rule.matches(pod)) return false;
  if (rule.ofTenants() || !rule.find(pod.meta.ns)->needsHostPath) return true;

  const auto decode = [](json::View object) {
    return Volumes{object["metadata"]["uid"].string(), hasExporterHostPath(object)};
  };
  const kube::InformerOptions watched{.ns = pod.meta.ns, .labelSelector = rule.selectorText};
  const std::lock_guard lock(mutex_);
  const auto [cache, isNew] = volumes_.try_emplace({watched.ns, watched.labelSelector}, client_,
                                                   api::pods, watched, decode, onChange_);
  const auto volumes = cache->second.find(pod.meta.ns, pod.meta.name);
  return volumes && *volumes == Volumes{pod.meta.uid, true};
}

}  // namespace goodput::controllers
