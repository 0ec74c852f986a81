#include "api/scaling/constraints.h"

#include <algorithm>

#include "api/fields.h"
#include "api/spelling.h"
#include "api/storage/claims.h"

namespace goodput::api {
namespace {

constexpr auto required = "requiredDuringSchedulingIgnoredDuringExecution";

void addHostPorts(json::View spec, model::Constraints& constraints) {
  auto containers = spec["containers"].items();
  for (const auto each : spec["initContainers"].items()) {
    if (each["restartPolicy"].text() == "Always") containers.push_back(each);
  }
  const bool hostNetwork = spec["hostNetwork"].flag();
  for (const auto container : containers) {
    for (const auto port : container["ports"].items()) {
      const int number = port[hostNetwork ? "containerPort" : "hostPort"].integer();
      const auto address = port["hostIP"].text();
      if (number == 0) continue;
      constraints.hostPorts.push_back({number, port["protocol"].string("TCP"),
                                       std::string(address == "0.0.0.0" ? "" : address)});
    }
  }
}

void addAntiAffinities(json::View spec, const std::string& ns, model::Constraints& constraints) {
  for (const auto term : spec["affinity"]["podAntiAffinity"][required].items()) {
    // Namespaces' labels are not read, so a selector of them is taken to select them all.
    const auto namespaces = term["namespaceSelector"];
    const bool wide =
        term["topologyKey"].text() != "kubernetes.io/hostname" || !namespaces.fields().empty();
    if (wide) constraints.unmodelled = "pod anti-affinity";
    if (!term["labelSelector"]) continue;
    auto listed = namespaces ? std::vector<std::string>{} : term["namespaces"].strings();
    if (!namespaces && listed.empty()) listed = {ns};
    (wide ? constraints.wideAntiAffinities : constraints.antiAffinities)
        .push_back({decodeSelector(term["labelSelector"]), std::move(listed)});
  }
}

/// Any node can mount it, and the scheduler does not count it.
bool isPortable(json::View volume) {
  constexpr auto kinds =
      words("configMap", "secret", "projected", "downwardAPI", "emptyDir", "image", "nfs", "csi");
  return std::ranges::any_of(kinds, [&](auto kind) { return static_cast<bool>(volume[kind]); });
}

void addVolumes(json::View spec, const model::Meta& pod, model::Constraints& constraints) {
  for (const auto volume : spec["volumes"].items()) {
    if (auto source = decodeInlineSource(volume); source != model::VolumeSource{}) {
      constraints.inlineVolumes.push_back(std::move(source));
    }
    const auto emptyDir = volume["emptyDir"];
    if (volume["hostPath"] || (emptyDir && emptyDir["medium"].text() != "Memory")) {
      constraints.localVolumes.push_back(volume["name"].string());
    } else if (const auto claim = volume["persistentVolumeClaim"]) {
      constraints.claims.push_back(pod.ns + '/' + claim["claimName"].string());
    } else if (!isPortable(volume)) {
      constraints.unmovable = "its volume " + volume["name"].string();
    }
  }
}

void noteUnmodelled(json::View spec, model::Constraints& constraints) {
  if (!spec["affinity"]["podAffinity"][required].items().empty()) {
    constraints.unmodelled = "pod affinity";
  }
  for (const auto claim : spec["resourceClaims"].items()) {
    const auto fromTemplate = claim["resourceClaimTemplateName"];
    constraints.deviceClaims.push_back(
        {fromTemplate.string(claim["resourceClaimName"].text()), static_cast<bool>(fromTemplate)});
    if (constraints.unmodelled.empty()) constraints.unmodelled = model::unmodelledClaims;
  }
  for (const auto spread : spec["topologySpreadConstraints"].items()) {
    if (spread["whenUnsatisfiable"].text() == "DoNotSchedule") {
      constraints.unmodelled = "topology spread";
    }
  }
}

void noteUnmovable(json::View spec, std::string_view tie, std::string_view ownScheduler,
                   model::Constraints& constraints) {
  // The chart's own scheduler filters as the default one does, and only scores otherwise.
  const auto scheduler = spec["schedulerName"].string("default-scheduler");
  if (scheduler != "default-scheduler" && scheduler != ownScheduler) {
    constraints.unmovable = "the scheduler " + scheduler;
  }
  if (!tie.empty()) constraints.unmovable = tie;
  constraints.preempts = spec["preemptionPolicy"].text() != "Never";
}

model::Shared<model::Constraints> shared(model::Constraints constraints) {
  return constraints == model::Constraints{} ? nullptr : model::intern(std::move(constraints));
}

}  // namespace

std::vector<model::Toleration> decodeTolerations(json::View spec) {
  std::vector<model::Toleration> tolerations;
  for (const auto each : spec["tolerations"].items()) {
    // Every pod gets these two, and a node that is not ready takes no pods anyway.
    const auto key = each["key"].text();
    if (key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/unreachable") continue;
    const bool anyValue = each["operator"].text() == "Exists";
    tolerations.push_back({std::string(key),
                           anyValue ? std::nullopt : std::optional(each["value"].string()),
                           parseEnum<model::Effect>(each["effect"].text())});
  }
  return tolerations;
}

model::NodeAffinity decodeNodeAffinity(json::View selector) {
  model::NodeAffinity affinity;
  for (const auto term : selector["nodeSelectorTerms"].items()) {
    auto requirements = decodeRequirements(term["matchExpressions"]);
    std::ranges::move(decodeRequirements(term["matchFields"]), std::back_inserter(requirements));
    // An empty term matches no node, as "In" with no values does.
    if (requirements.empty()) requirements.emplace_back();
    affinity.terms.push_back({std::move(requirements)});
  }
  return affinity;
}

model::Shared<model::Constraints> decodeConstraints(json::View spec, const model::Meta& pod,
                                                    std::string_view tie,
                                                    std::string_view ownScheduler) {
  model::Constraints constraints{decodeNodeAffinity(spec["affinity"]["nodeAffinity"][required])};
  for (const auto& [key, value] : spec["nodeSelector"].fields()) {
    constraints.nodes.require(
        {{std::string(key), model::Requirement::Operator::In, {value.string()}}});
  }
  constraints.tolerations = decodeTolerations(spec);
  addHostPorts(spec, constraints);
  addAntiAffinities(spec, pod.ns, constraints);
  addVolumes(spec, pod, constraints);
  noteUnmodelled(spec, constraints);
  noteUnmovable(spec, tie, ownScheduler, constraints);
  return shared(std::move(constraints));
}

model::Shared<model::Constraints> decodeDaemonConstraints(json::View spec, const model::Meta& pod) {
  model::Constraints constraints;
  constraints.tolerations = decodeTolerations(spec);
  addHostPorts(spec, constraints);
  addAntiAffinities(spec, pod.ns, constraints);
  return shared(std::move(constraints));
}

}  // namespace goodput::api
