#include "cli/init/proposal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "cli/init/groups.h"
#include "model/prices.h"
#include "model/text.h"
#include "telemetry/scrape_rule.h"

namespace goodput::cli {
namespace {

/// Inline volumes of these drivers hold credentials, and no data.
const std::vector<std::string> credentialDrivers{"secrets-store*", "*spiffe*", "*cert-manager*"};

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
  Proposer(const Found& found, const GivenPrices& prices) : found_(found), prices_(prices) {
    for (const auto& [name, hourly] : prices.hourly) unused_.insert(name);
    for (const Objects* objects : {&found.pools, &found.tiers}) {
      for (const auto& object : *objects) pricedNames_.insert(nameOf(object));
    }
  }

  void addPools() {
    const auto lacksPool = [](const model::FleetNode& each) { return !each.pool; };
    for (const NodeGroup& group : groupsOf(found_.fleet, lacksPool, pricedNames_)) {
      const Json spec{{"nodeSelector", encodeSelector(group.selector)}};
      add(api::pools, group.name, priced(spec, group.name, group.nodes, nullptr));
      for (const model::Requirement& each : group.selector.requirements | std::views::drop(1)) {
        if (each.values.empty()) continue;
        note("the pool {} takes only today's values of {}, since its group has other nodes too",
             group.name, each.key);
      }
    }
  }

  /// A taint budget is a share of a policy's nodes, so each group has its own.
  void addPolicies() {
    std::set<std::string> names;
    for (const auto& policy : found_.fleet.cluster.policies) names.insert(policy->meta.name);
    const auto lacksPolicy = [](const model::FleetNode& each) { return !each.policy; };
    for (const NodeGroup& group : groupsOf(found_.fleet, lacksPolicy, names)) {
      add(api::policies, group.name,
          {{"nodeSelector", encodeSelector(group.selector)}, {"mode", "Observe"}});
    }
  }

  /// One that exists is printed again if it is given a price.
  void reprice() {
    for (const auto& stored : found_.pools) {
      const auto pool = model::named(found_.fleet.cluster.pools, nameOf(stored));
      if (!pool) continue;
      model::List<model::Node> nodes;
      for (const model::FleetNode& member : found_.fleet.members) {
        if (member.pool == pool) nodes.push_back(member.node);
      }
      const Json before = Json::parse(stored["spec"].dump());
      const Json spec = priced(before, nameOf(stored), nodes, pool.get());
      if (spec != before) add(api::pools, nameOf(stored), spec);
    }
    for (const auto& stored : found_.tiers) {
      const double* hourly = take(nameOf(stored));
      if (!hourly) continue;
      Json spec = Json::parse(stored["spec"].dump());
      spec["price"]["perNodeHourly"] = *hourly;
      add(api::tiers, nameOf(stored), spec);
    }
  }

  void addTier(const model::VolumeSource& source) {
    const auto isIts = [&](const auto& tier) { return tier->volumes.match(source); };
    if (std::ranges::any_of(found_.fleet.cluster.tiers, isIts) ||
        model::matchesAny(credentialDrivers, source.csiDriver))
      return;
    const auto [field, value] =
        !source.storageClass.empty() ? std::pair("storageClasses", source.storageClass)
        : !source.nfsServer.empty()  ? std::pair("nfsServers", source.nfsServer)
                                     : std::pair("csiDrivers", source.csiDriver);
    if (value.empty() || !tiered_.emplace(field, value).second) return;
    const std::string name = uniqueName(value, pricedNames_);
    Json spec{{"price", Json::object()}};
    spec["volumes"][field].push_back(value);
    if (const double* hourly = take(name)) {
      spec["price"]["perNodeHourly"] = *hourly;
    } else {
      note("the tier {0} counts as free; give its price for each node with --price {0}=HOURLY",
           name);
    }
    add(api::tiers, name, spec);
  }

  Proposal proposal() && {
    if (unused_.empty()) return std::move(proposal_);
    throw UsageError(
        fmt::format("--price: no pool, tier or instance type is named \"{}\"", *unused_.begin()));
  }

 private:
  /// `stored` is the pool as it is in the cluster, or null for a new one.
  Json priced(Json spec, const std::string& name, const model::List<model::Node>& nodes,
              const model::Pool* stored) {
    const double* ofPool = take(name);
    if (ofPool) spec["price"]["nodeHourly"] = *ofPool;
    model::ByName<bool> lacksByType;
    for (const auto& node : nodes) {
      lacksByType[std::string(node->labels[model::instanceTypeLabel])] |=
          !ofPool && !(stored && priceOf(*stored, node->labels));
    }
    for (const auto& [type, lacks] : lacksByType) {
      if (const double* hourly = type == name ? nullptr : take(type)) {
        setOverride(spec["price"]["overrides"], type, *hourly);
      } else if (lacks && prices_.node) {
        spec["price"]["nodeHourly"] = *prices_.node;
      } else if (lacks && !prices_.source.empty()) {
        spec["price"]["importFrom"] = prices_.source;
      } else if (lacks) {
        note("the pool {} lacks a price; give a node's with --price {}=HOURLY", name,
             lacksByType.size() > 1 && !type.empty() ? type : name);
      }
    }
    return spec;
  }

  static void setOverride(Json& overrides, const std::string& type, double hourly) {
    Json selector;
    selector["matchLabels"][model::instanceTypeLabel] = type;
    for (Json& each : overrides) {
      if (each["nodeSelector"] != selector) continue;
      each["nodeHourly"] = hourly;
      return;
    }
    overrides.push_back({{"nodeSelector", selector}, {"nodeHourly", hourly}});
  }

  const double* take(const std::string& name) {
    unused_.erase(name);
    return model::lookUp(prices_.hourly, name);
  }

  void add(const api::Kind& kind, const std::string& name, const Json& spec) {
    proposal_.resources.push_back({{"apiVersion", kind.apiVersion()},
                                   {"kind", kind.name},
                                   {"metadata", {{"name", name}}},
                                   {"spec", spec}});
  }

  template <typename... Parts>
  void note(fmt::format_string<Parts...> format, Parts&&... parts) {
    proposal_.notes.push_back(fmt::format(format, std::forward<Parts>(parts)...));
  }

  const Found& found_;
  const GivenPrices& prices_;
  std::set<std::string> unused_;
  /// Of pools and tiers together, since --price names either.
  std::set<std::string> pricedNames_;
  std::set<std::pair<std::string, std::string>> tiered_;
  Proposal proposal_;
};

struct KnownExporter {
  const char* entry;
  const char* image;
  int port;
};
constexpr std::array knownExporters{KnownExporter{"found-node", "*node?exporter*", 9100},
                                    KnownExporter{"found-gpu", "*dcgm-exporter*", 9400}};

}  // namespace

Proposal propose(const Found& found, const GivenPrices& prices) {
  for (const auto& tier : found.tiers) {
    if (prices.hourly.contains(nameOf(tier)) &&
        model::named(found.fleet.cluster.pools, nameOf(tier))) {
      throw UsageError(
          fmt::format("--price: both a pool and a tier are named \"{}\"", nameOf(tier)));
    }
  }
  Proposer proposer(found, prices);
  proposer.reprice();
  proposer.addPools();
  for (const model::VolumeSource& source : found.mounted) proposer.addTier(source);
  proposer.addPolicies();
  return std::move(proposer).proposal();
}

// Whoever is scraped can get a node tainted, and any tenant can name an image. So only those that
// mount the host are listed, and their namespaces are trusted only for such pods.
Json exporterValues(const Objects& daemonSets) {
  Json values;
  std::set<std::string> entries;
  for (const auto& daemonSet : daemonSets) {
    const auto pod = daemonSet["spec"]["template"]["spec"];
    if (std::ranges::none_of(pod["volumes"].items(), [](json::View each) {
          return telemetry::isExporterHostPath(each["hostPath"]["path"].text());
        }))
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
