#include "controllers/scales.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace goodput::controllers {

using model::replicas::Target;

Scale Scales::read(const Target& target) {
  const auto key = fmt::format("{}/{}/{}", target.group, target.version, target.kind);
  try {
    if (!resources_.contains(key)) resources_.emplace(key, discover(target));
    Scale scale{resources_.at(key)};
    scale.path = scale.resource.path(target.ns, target.name, "scale");
    const auto stored = client_.get(scale.path);
    scale.replicas = stored["spec"]["replicas"].integer();
    scale.present = stored["status"]["replicas"].integer();
    if (const auto selector = stored["status"]["selector"].text(); !selector.empty()) {
      scale.selector = model::parseSelector(selector);
    }
    return scale;
  } catch (const kube::ApiError& error) {
    if (!error.isNotFound()) throw BadTarget("TargetUnreadable", error.what());
    resources_.erase(key);
    throw BadTarget("TargetNotFound", fmt::format("There is no {} {}.", target.kind, target.name));
  }
}

void Scales::write(const Scale& scale, int replicas) {
  // Not by resourceVersion, which every change of the target's status moves. A scale leaves out a
  // count of zero.
  const Json before = scale.replicas > 0 ? Json(scale.replicas) : Json();
  client_.patch(scale.path, kube::PatchType::Json,
                {{{"op", "test"}, {"path", "/spec/replicas"}, {"value", before}},
                 {{"op", "add"}, {"path", "/spec/replicas"}, {"value", replicas}}});
}

kube::Resource Scales::discover(const Target& target) {
  kube::Resource resource{target.group, target.version};
  const std::string apiVersion = resource.apiVersion();
  const auto served = client_.find((target.group.empty() ? "/api/" : "/apis/") + apiVersion)
                          .value_or(json::Document());
  const auto entries = served["resources"].items();
  const auto nameOf = [](json::View entry) { return entry["name"].string(); };
  const auto kind = std::ranges::find_if(entries, [&](json::View entry) {
    return entry["kind"].text() == target.kind && entry["namespaced"].flag() &&
           nameOf(entry).find('/') == std::string::npos;
  });
  if (kind == entries.end()) {
    throw BadTarget("UnknownKind",
                    fmt::format("{} has no namespaced kind {}.", apiVersion, target.kind));
  }
  resource.plural = nameOf(*kind);
  if (std::ranges::count(entries, resource.plural + "/scale", nameOf) == 0) {
    throw BadTarget("NotScalable", fmt::format("A {} has no scale subresource.", target.kind));
  }
  return resource;
}

}  // namespace goodput::controllers
