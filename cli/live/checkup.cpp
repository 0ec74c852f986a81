#include "cli/live/checkup.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/live/pauses.h"
#include "cli/live/reports.h"
#include "kube/time.h"
#include "model/names.h"
#include "model/text.h"
#include "telemetry/scrape_rule.h"

namespace goodput::cli {
namespace {

using Rules = std::vector<telemetry::ScrapeRule>;

const kube::Resource deployments{"apps", "v1", "deployments"};
const std::vector<std::string> exporterNames{"*node-exporter*", "*dcgm-exporter*",
                                             "*goodput*agent*", "*metrics-exporter*", "*smartctl*"};

/// The values that a Deployment's containers give a flag, as "--flag=value".
std::vector<std::string> flagValues(const json::Document& deployment, const std::string& flag) {
  std::vector<std::string> values;
  for (const auto container : deployment["spec"]["template"]["spec"]["containers"].items()) {
    for (const char* list : {"command", "args"}) {
      for (const std::string& word : container[list].strings()) {
        if (word.starts_with(flag + '=')) values.push_back(word.substr(flag.size() + 1));
      }
    }
  }
  return values;
}

bool runsImage(const json::Document& deployment, std::string_view name) {
  return std::ranges::any_of(deployment["spec"]["template"]["spec"]["containers"].items(),
                             [&](json::View container) {
                               return container["image"].text().find(name) != std::string::npos;
                             });
}

class Checkup {
 public:
  explicit Checkup(Session& session)
      : session_(session),
        fleet_(model::resolve(session.cluster())),
        deployments_(session.tryList(deployments).value_or(Objects())) {}

  std::vector<Gap> run() {
    checkOperator();
    checkPauses();
    checkResources();
    checkCoverage();
    std::ranges::move(missingSignals(fleet_, session_.list(api::nodeReports)),
                      std::back_inserter(gaps_));
    std::ranges::move(sharedPrices(fleet_), std::back_inserter(gaps_));
    std::ranges::move(kueueGaps(session_, deployments_), std::back_inserter(gaps_));
    checkExporters();
    checkRivals();
    std::ranges::stable_sort(gaps_, std::greater(), &Gap::problem);
    return std::move(gaps_);
  }

 private:
  void checkOperator() {
    const auto runs = session_.operatorRuns();
    if (runs == true) return;
    gaps_.push_back({runs.has_value(),
                     "operator",
                     runs ? "No operator is running."
                          : "You may not list Leases, so whether an operator runs is not known.",
                     {},
                     "See why with: kubectl get pods -A -l app.kubernetes.io/name=goodput"});
  }

  /// A Pause that ends by itself is no problem, but whoever asks why nothing happens must be told.
  void checkPauses() {
    const model::Time now = kube::wallClock();
    for (const auto& pause : pausesInForce(session_, now)) {
      gaps_.push_back(
          {!pause->until, "operator", describe(*pause, now), {}, "kubectl goodput resume"});
    }
    checkDefined(api::pauses, "Goodput cannot be paused");
    checkDefined(api::costReports, "no bill is kept");
  }

  void checkDefined(const api::Kind& kind, std::string_view otherwise) {
    try {
      session_.expectDefined(kind);
    } catch (const kube::ApiError& error) {
      if (error.isForbidden()) return;
      if (!error.isNotFound()) throw;
      gaps_.push_back(
          {true,
           "resources",
           fmt::format("The cluster has no {}.{}, so {}.", kind.plural, kind.group, otherwise),
           {},
           "Upgrade the chart, or apply this version's crds/ and deploy/."});
    }
  }

  /// The operator's own conditions already name the setting, so they are passed on as they are.
  void checkResources() {
    for (const api::Kind& kind :
         {api::policies, api::pools, api::tiers, api::autoscalers, api::workloadAutoscalers}) {
      for (const auto& object : session_.tryList(kind).value_or(Objects())) {
        for (const auto condition : object["status"]["conditions"].items()) {
          const auto state = condition["type"].string() + '=' + condition["status"].string();
          const auto reason = condition["reason"].text();
          if (reason == "TrafficNotMeasured" && object["status"]["nodes"].integer() > 0) {
            gaps_.push_back(
                {true,
                 "signals",
                 fmt::format("{} {}: its reads are not measured.", kind.name, nameOf(object)),
                 {},
                 "Make its spec.traffic match the interfaces, devices or mounts that carry them."});
          }
          if (!state.ends_with("Ready=False") && state != "Conflict=True") continue;
          const bool ofPrice = reason == "PriceMissing" || reason == "StorageTierNotFound";
          gaps_.push_back({true,
                           reason == "PermissionMissing" ? "permissions"
                           : ofPrice                     ? "prices"
                                                         : "resources",
                           fmt::format("{} {}: {}.", kind.name, nameOf(object), reason),
                           {},
                           condition["message"].string()});
        }
        if (object["spec"]["nodeSelector"] && object["status"]["nodes"].number() == 0 &&
            !object["spec"]["scaling"]) {
          gaps_.push_back({false,
                           "resources",
                           fmt::format("{} {} has no node.", kind.name, nameOf(object)),
                           {},
                           "Compare its spec.nodeSelector with: kubectl get nodes --show-labels"});
        }
      }
    }
  }

  void checkCoverage() {
    Gap unpriced{
        true,
        "prices",
        "No GPUPool selects these GPU nodes, so they have no price.",
        {},
        "Apply a GPUPool with their labels in spec.nodeSelector, and spec.price.nodeHourly."};
    Gap unguarded{false,
                  "resources",
                  "No NodeHealthPolicy selects these GPU nodes, so none is ever tainted.",
                  {},
                  "Apply a NodeHealthPolicy with their labels in spec.nodeSelector."};
    for (const model::FleetNode& member : fleet_.members) {
      if (member.node->allocatable.gpus() == 0) continue;
      if (!member.pool) unpriced.nodes.push_back(member.name());
      if (!member.policy) unguarded.nodes.push_back(member.name());
    }
    for (const Gap& gap : {unpriced, unguarded}) {
      if (!gap.nodes.empty()) gaps_.push_back(gap);
    }
    if (!fleet_.members.empty()) return;
    gaps_.push_back({true,
                     "resources",
                     "No node has GPUs, a pool or a policy.",
                     {},
                     "Install the GPU vendor's device plugin or DRA driver, so that nodes "
                     "advertise their GPUs."});
  }

  void checkExporters() {
    model::Taint taint{.key = std::string(model::names::defaultTaintKey)};
    Rules rules;
    for (const auto& deployment : deployments_) {
      if (deployment["metadata"]["labels"]["app.kubernetes.io/name"].text() != "goodput") continue;
      for (const auto& key : flagValues(deployment, "--taint-key")) taint.key = key;
      for (const char* flag : {"--scrape", "--prometheus-exporter"}) {
        for (const auto& target : flagValues(deployment, flag)) {
          // A rule for every namespace matches tenants' jobs, which the taint is there to keep off.
          const auto rule = telemetry::parseScrapeRule(target);
          if (rule && !rule->ofTenants()) rules.push_back(*rule);
        }
      }
    }
    const auto pods = session_.pods();
    checkTolerations(pods, rules, taint);
    checkNamespaces(pods, rules);
  }

  void checkNamespaces(const model::List<model::Pod>& pods, const Rules& rules) {
    model::ByName<std::set<std::string>> unread;
    for (const auto& pod : pods) {
      const auto selects = [&](const auto& rule) { return rule.selector.matches(pod->labels); };
      const auto reads = [&](const auto& rule) { return rule.matches(*pod); };
      if (pod->controllerKind == "DaemonSet" && fleet_.member(pod->node) &&
          std::ranges::any_of(rules, selects) && std::ranges::none_of(rules, reads)) {
        unread[describe(*pod->workload)].insert(pod->node);
      }
    }
    for (const auto& [exporter, nodes] : unread) {
      gaps_.push_back({false,
                       "exporters",
                       exporter + " has an exporter's labels, but its namespace is not read.",
                       {nodes.begin(), nodes.end()},
                       "If it is yours and no tenant's, add its namespace to its entry in the "
                       "chart's telemetry.exporters."});
    }
  }

  void checkTolerations(const model::List<model::Pod>& pods, const Rules& rules,
                        const model::Taint& taint) {
    model::ByName<std::set<std::string>> intolerant;
    for (const auto& pod : pods) {
      const bool exporter =
          model::matchesAny(exporterNames, pod->workload->name) ||
          std::ranges::any_of(rules, [&](const auto& each) { return each.matches(*pod); });
      if (exporter && fleet_.member(pod->node) && !pod->constraints().tolerates(taint)) {
        intolerant[describe(*pod->workload)].insert(pod->node);
      }
    }
    for (const auto& [exporter, nodes] : intolerant) {
      gaps_.push_back(
          {true,
           "exporters",
           exporter + " does not tolerate Goodput's taint. Restarted on a tainted node it "
                      "would not come back, and the taint would never go.",
           {nodes.begin(), nodes.end()},
           fmt::format("Add to its tolerations: {{key: {}, operator: Exists}}", taint.key)});
    }
  }

  /// A pool that Goodput resizes itself must have no other owner.
  void checkRivals() {
    for (const auto& pool : session_.list(api::pools)) {
      const auto scaling = pool["spec"]["scaling"];
      if (!scaling["clusterAPI"] && !scaling["externalGRPC"]) continue;
      for (const auto& deployment : deployments_) {
        const char* steering = runsImage(deployment, "cluster-autoscaler") ? "clusterAutoscaler"
                               : runsImage(deployment, "karpenter")        ? "karpenter"
                                                                           : nullptr;
        if (!steering || deployment["spec"]["replicas"].integer() == 0) continue;
        gaps_.push_back(
            {false,
             "autoscalers",
             fmt::format("Deployment {}/{} is another autoscaler, and may also resize the pool {}.",
                         deployment["metadata"]["namespace"].text(), nameOf(deployment),
                         nameOf(pool)),
             {},
             fmt::format("Take the node group out of that autoscaler's, or steer it with "
                         "the pool's spec.scaling.{}.",
                         steering)});
      }
    }
  }

  Session& session_;
  model::Fleet fleet_;
  Objects deployments_;
  std::vector<Gap> gaps_;
};

}  // namespace

std::vector<Gap> checkUp(Session& session) { return Checkup(session).run(); }

}  // namespace goodput::cli
