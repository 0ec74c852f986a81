#include "cli/init/proposal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/init/groups.h"
#include "model/prices.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

/// Inline volumes of these drivers hold credentials, and no data.
const std::vector<std::string> credentialDrivers{"secrets-store*", "*spiffe*", "*cert-manager*"};

Json manifestOf(const api::Kind& kind, const std::string& name, Json spec) {
  return {{"apiVersion", kind.apiVersion()},
          {"kind", kind.name},
          {"metadata", {{"name", name}}},
          {"spec", std::move(spec)}};
}

Json encodeSelector(const model::Selector& selector) {
  Json json;
  for (const model::Requirement& each : selector.requirements) {
    if (each.values.size() == 1) {
      json["matchLabels"][each.key] = each.values.front();
    } else if (each.values.empty()) {
      json["matchExpressions"].push_back({{"key", each.key}, {"operator", "DoesNotExist"}});
    } else {
      json["matchExpressions"].push_back(
          {{"key", each.key}, {"operator", "In"}, {"values", each.values}});
    }
  }
  return json;
}

class Proposer {
 public:
  Proposer(const model::Fleet& fleet, const GivenPrices& prices) : fleet_(fleet), prices_(prices) {
    for (const auto& [name, hourly] : prices.hourly) unused_.insert(name);
    for (const auto& tier : fleet.cluster.tiers) tierNames_.insert(tier->meta.name);
    for (const auto& policy : fleet.cluster.policies) policyNames_.insert(policy->meta.name);
  }

  void addPool(const NodeGroup& group) {
    Json spec{{"nodeSelector", encodeSelector(group.selector)}};
    std::set<std::string> types, unpriced;
    for (const auto* member : group.members)
      types.emplace(member->node->labels[model::instanceTypeLabel]);
    const double* ofPool = take(group.name);
    if (ofPool) spec["price"]["nodeHourly"] = *ofPool;
    for (const std::string& type : types) {
      if (const double* hourly = type == group.name ? nullptr : take(type)) {
        Json each{{"nodeHourly", *hourly}};
        each["nodeSelector"]["matchLabels"][model::instanceTypeLabel] = type;
        spec["price"]["overrides"].push_back(std::move(each));
      } else if (!ofPool) {
        unpriced.insert(types.size() > 1 && !type.empty() ? type : group.name);
      }
    }
    if (!unpriced.empty() && !prices_.source.empty()) {
      spec["price"]["importFrom"] = prices_.source;
      unpriced.clear();
    }
    for (const std::string& name : unpriced) {
      proposal_.notes.push_back(fmt::format(
          "the pool {} lacks a price; give a node's with --price {}=HOURLY", group.name, name));
    }
    proposal_.resources.push_back(manifestOf(api::pools, group.name, std::move(spec)));
  }

  /// A taint budget is a share of a policy's nodes, so each group has its own.
  void addPolicy(const NodeGroup& group) {
    if (std::ranges::any_of(group.members,
                            [](const auto* each) { return each->policy != nullptr; }))
      return;
    const Json spec{{"nodeSelector", encodeSelector(group.selector)}, {"mode", "Observe"}};
    proposal_.resources.push_back(
        manifestOf(api::policies, uniqueName(group.name, policyNames_), spec));
  }

  void addTier(const model::VolumeSource& source) {
    const auto isIts = [&](const auto& tier) { return tier->volumes.match(source); };
    if (std::ranges::any_of(fleet_.cluster.tiers, isIts) ||
        model::matchesAny(credentialDrivers, source.csiDriver))
      return;
    const auto [field, value] =
        !source.storageClass.empty() ? std::pair("storageClasses", source.storageClass)
        : !source.nfsServer.empty()  ? std::pair("nfsServers", source.nfsServer)
                                     : std::pair("csiDrivers", source.csiDriver);
    if (value.empty() || !tiered_.emplace(field, value).second) return;
    const std::string name = uniqueName(value, tierNames_);
    Json spec{{"price", Json::object()}};
    spec["volumes"][field].push_back(value);
    if (const double* hourly = take(name)) {
      spec["price"]["perNodeHourly"] = *hourly;
    } else {
      proposal_.notes.push_back(fmt::format(
          "the tier {0} counts as free; give its price for each node with --price {0}=HOURLY",
          name));
    }
    proposal_.resources.push_back(manifestOf(api::tiers, name, std::move(spec)));
  }

  Proposal proposal() && {
    if (unused_.empty()) return std::move(proposal_);
    throw UsageError(fmt::format("--price: no new pool, tier or instance type is named \"{}\"",
                                 *unused_.begin()));
  }

 private:
  const double* take(const std::string& name) {
    unused_.erase(name);
    return model::lookUp(prices_.hourly, name);
  }

  const model::Fleet& fleet_;
  const GivenPrices& prices_;
  std::set<std::string> unused_, tierNames_, policyNames_;
  std::set<std::pair<std::string, std::string>> tiered_;
  Proposal proposal_;
};

struct KnownExporter {
  const char* entry;
  const char* image;
  int port;
};
constexpr std::array knownExporters{KnownExporter{"node", "*node?exporter*", 9100},
                                    KnownExporter{"gpu", "*dcgm-exporter*", 9400}};

}  // namespace

Proposal propose(const model::Fleet& fleet, const std::set<model::VolumeSource>& mounted,
                 const GivenPrices& prices) {
  Proposer proposer(fleet, prices);
  for (const model::VolumeSource& source : mounted) proposer.addTier(source);
  for (const NodeGroup& group : groupsOf(fleet)) {
    proposer.addPool(group);
    proposer.addPolicy(group);
  }
  return std::move(proposer).proposal();
}

// Whoever is scraped can get a node tainted, and any tenant can name an image. So only those that
// mount the host are listed, and their namespaces are trusted only for such pods.
Json exporterValues(const Objects& daemonSets) {
  Json values;
  std::set<std::string> entries;
  for (const auto& daemonSet : daemonSets) {
    const auto pod = daemonSet["spec"]["template"]["spec"];
    if (std::ranges::none_of(pod["volumes"].items(),
                             [](json::View each) { return bool(each["hostPath"]); }))
      continue;
    std::vector<std::string> labels;
    for (const auto& [key, value] : daemonSet["spec"]["selector"]["matchLabels"].fields())
      labels.push_back(fmt::format("{}={}", key, value.text()));
    for (const auto container : pod["containers"].items()) {
      const auto* known = std::ranges::find_if(knownExporters, [&](const KnownExporter& each) {
        return model::matchesAny({each.image}, container["image"].text());
      });
      if (known == knownExporters.end() || labels.empty()) continue;
      const auto ports = container["ports"].items();
      values["telemetry"]["exporters"][uniqueName(known->entry, entries)] = {
          {"namespace", daemonSet["metadata"]["namespace"].string() + "+hostPath"},
          {"selector", fmt::to_string(fmt::join(labels, ","))},
          {"port",
           ports.empty() ? known->port : ports.front()["containerPort"].integer(known->port)}};
    }
  }
  return values;
}

}  // namespace goodput::cli
