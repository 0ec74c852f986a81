#include "cli/live/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "api/node.h"
#include "api/pod.h"
#include "api/policy.h"
#include "api/queues/kueue.h"
#include "api/workload_report.h"
#include "cli/live/tiers.h"
#include "cli/output/screen.h"
#include "model/checks/names.h"
#include "model/names.h"
#include "model/text.h"

namespace goodput::cli {
namespace {

using model::Workload;

std::string canonical(std::string kind) {
  static const model::ByName<std::string> shortNames{
      {"no", "node"},           {"nodereport", "node"}, {"po", "pod"},
      {"gpupool", "pool"},      {"sts", "statefulset"}, {"lws", "leaderworkerset"},
      {"deploy", "deployment"}, {"ds", "daemonset"},    {"rs", "replicaset"},
      {"storagetier", "tier"}};
  kind = kind.substr(0, kind.find('.'));
  std::ranges::transform(kind, kind.begin(), [](unsigned char c) { return std::tolower(c); });
  if (!shortNames.contains(kind) && kind.ends_with('s')) kind.pop_back();
  return shortNames.contains(kind) ? shortNames.at(kind) : kind;
}

bool same(const Workload& a, const Workload& b) {
  return a.kind == b.kind && a.ns == b.ns && a.name == b.name;
}

/// Keeps each node with a fault of its own, and one example of any other cause.
Objects causesAmong(Objects reports) {
  std::set<std::string> seen;
  std::erase_if(reports, [&](const json::Document& report) {
    const auto check = worstCheck(report["status"]);
    return check["state"].text() != "Faulty" ||
           (check["scope"].text() != "Node" && !seen.insert(check["name"].string()).second);
  });
  std::ranges::stable_sort(reports, std::greater(), [](const json::Document& report) {
    return report["status"]["causedHourlyCost"].number();
  });
  return reports;
}

Explanation explainNode(Session& session, const std::string& name) {
  const auto report = session.find(api::nodeReports, name);
  if (!report) {
    session.get(api::nodes, name);
    throw std::runtime_error(fmt::format(
        "{} has no report: it has no GPUs, pool or policy, or no operator is running", name));
  }
  Explanation explanation{.title = "Node " + name, .report = *report};
  if (const auto node = session.find(api::nodes, name)) {
    explanation.snoozedUntil = api::decodeNode(node->root()).snoozedUntil;
  }
  for (const auto& workload : session.tryList(api::workloadReports).value_or(Objects())) {
    const auto nodes = workload["status"]["nodes"].strings();
    if (lossTo(workload, name).fraction > 0 || std::ranges::count(nodes, name) > 0) {
      explanation.affected.push_back(workload);
    }
  }
  for (const Decision& decision : decisionsOf(session)) {
    if (decision.entry["node"].text() == name) explanation.decisions.push_back(decision);
  }
  if (const auto policy = (*report)["status"]["policy"]) {
    if (const auto found = session.find(api::policies, policy.text())) {
      explanation.policy = api::decodePolicy(found->root());
    }
  }
  return explanation;
}

bool concernsPool(const Decision& decision, const std::string& pool,
                  const std::set<std::string>& nodes) {
  const json::View entry = decision.entry;
  if (entry["node"]) return nodes.contains(entry["node"].string());
  if (entry["pool"]) return entry["pool"].text() == pool;
  const auto options = entry["options"].items();
  if (options.empty())
    return std::ranges::count(decision.source["spec"]["pools"].strings(), pool) > 0;
  return std::ranges::any_of(options, [&](json::View each) { return each["pool"].text() == pool; });
}

Explanation explainPool(Session& session, const std::string& name) {
  Explanation explanation{.title = "Pool " + name, .report = session.get(api::pools, name)};
  Objects reports = session.list(api::nodeReports);
  std::erase_if(reports, [&](const auto& each) { return each["status"]["pool"].text() != name; });
  std::set<std::string> nodes;
  for (const auto& report : reports) nodes.insert(nameOf(report));
  explanation.causes = causesAmong(std::move(reports));
  for (const Decision& decision : decisionsOf(session)) {
    if (concernsPool(decision, name, nodes)) explanation.decisions.push_back(decision);
  }
  return explanation;
}

Explanation explainTier(Session& session, const std::string& name) {
  const json::Document tier = session.get(api::tiers, name);
  return {.title = "Tier " + name, .report = tier, .tiers = {tier}};
}

/// The full tiers that its findings or its holds name.
Objects tiersBehind(const Explanation& explanation, Session& session) {
  const auto namesTier = [](const Decision& each) { return bool(each.entry["tier"]); };
  if (!explanation.report["status"]["checks"] && explanation.causes.empty() &&
      std::ranges::none_of(explanation.decisions, namesTier)) {
    return {};
  }
  Objects tiers = session.tryList(api::tiers).value_or(Objects());
  std::erase_if(tiers, [&](const json::Document& tier) {
    const auto holds = [&](const Decision& each) {
      return each.entry["tier"].text() == nameOf(tier);
    };
    const auto slows = [&](const json::Document& report) {
      const auto check = worstCheck(report["status"]);
      return check["reason"].text() == model::checkReasons::tierFull &&
             check["evidence"].text().starts_with(nameOf(tier) + ':');
    };
    return std::ranges::none_of(explanation.decisions, holds) &&
           std::ranges::none_of(explanation.causes, slows) && !slows(explanation.report);
  });
  return tiers;
}

std::string standingOf(const model::Pod& pod) {
  if (std::ranges::count(pod.gates, model::names::admissionGate) > 0) {
    return "waiting at Goodput's gate";
  }
  if (!pod.gates.empty()) return "waiting at the gate " + pod.gates.front();
  if (pod.node.empty()) return pod.unschedulable ? "unschedulable" : "waiting to be scheduled";
  return pod.phase == model::Pod::Phase::Running ? "running" : "starting";
}

Explanation explainWorkload(Session& session, const Workload& workload,
                            const std::vector<Decision>& decisions) {
  Explanation explanation{.title = describe(workload)};
  const auto recency = [](const json::Document& report) {
    return std::pair(!report["status"]["ended"], report["metadata"]["creationTimestamp"].text());
  };
  for (const auto& report : session.list(api::workloadReports, workload.ns)) {
    if (!same(api::decodeReportedWorkload(report.root()), workload)) continue;
    if (!explanation.report.root() || recency(report) > recency(explanation.report)) {
      explanation.report = report;
    }
  }
  for (const Decision& decision : decisions) {
    if (same(decision.workload(), workload)) explanation.decisions.push_back(decision);
  }
  if (!explanation.report.root()) return explanation;

  // A tenant may not be allowed to read NodeReports, and still learns the rest.
  Objects nodes = session.tryList(api::nodeReports).value_or(Objects());
  const auto own = explanation.report["status"]["nodes"].strings();
  std::erase_if(nodes, [&](const json::Document& report) {
    return std::ranges::count(own, nameOf(report)) == 0 &&
           lossTo(explanation.report, nameOf(report)).fraction == 0;
  });
  explanation.causes = causesAmong(std::move(nodes));
  return explanation;
}

/// Work that has started is explained even to someone who may not read the holds.
std::vector<Decision> holdsIn(Session& session, const std::string& ns, bool mayBeHeld) {
  try {
    return workloadDecisions(session, ns);
  } catch (const kube::ApiError& error) {
    if (mayBeHeld || !error.isForbidden()) throw;
    warn("you may not list queuereports, so no hold is shown");
    return {};
  }
}

Explanation explainPod(Session& session, const std::string& name) {
  const model::Pod pod = *session.pod(name, session.ns());
  Explanation explanation =
      explainWorkload(session, *pod.workload, holdsIn(session, session.ns(), pod.node.empty()));
  explanation.pods =
      fmt::format("{} is {}{}{}.", name,
                  pod.phase == model::Pod::Phase::Finished ? "finished" : standingOf(pod),
                  pod.node.empty() ? "" : " on ", pod.node);
  if (pod.requests.gpus() == 0) explanation.pods += " It asks for no GPU.";
  for (const std::string& problem : pod.hints().problems) explanation.pods += ' ' + problem;
  return explanation;
}

Explanation explainJobWithoutPods(const json::Document& job) {
  const bool queued =
      job["spec"]["suspend"].flag() && job["metadata"]["labels"][model::names::queueName];
  const std::string why =
      api::kueue::hasOurGate(job.root())
          ? "It is at Goodput's gate in Kueue, and no decision about it is published yet."
      : queued
          ? "It waits in Kueue, and Goodput does not hold it. See `kubectl describe workloads`."
          : "Goodput does not hold it. See `kubectl describe job`.";
  return {.title = describe(Workload{"Job", job["metadata"]["namespace"].string(), nameOf(job)}),
          .pods = "None. " + why};
}

Explanation explainNamed(Session& session, const std::string& kind, const std::string& name,
                         const std::string& ns) {
  const auto pods = session.uncountedPods(ns);
  std::set<Workload> known;
  const auto consider = [&](const Workload& workload) {
    if (workload.name == name) known.insert({workload.kind, workload.ns, workload.name});
  };
  for (const auto& pod : pods) consider(*pod->workload);
  for (const auto& report : session.list(api::workloadReports, ns)) {
    consider(api::decodeReportedWorkload(report.root()));
  }
  const bool waits = std::ranges::any_of(
      pods, [&](const auto& pod) { return pod->workload->name == name && pod->node.empty(); });
  const auto decisions = holdsIn(session, ns, waits || known.empty());
  // A job that waits in Kueue has neither pods nor a report.
  for (const Decision& decision : decisions) consider(decision.workload());
  // People call a PyTorchJob or a JobSet a job too.
  const auto otherKind = [&](const Workload& each) { return canonical(each.kind) != kind; };
  if (kind != "job" || !std::ranges::all_of(known, otherKind)) std::erase_if(known, otherKind);
  if (known.empty()) {
    const auto job =
        kind == "job" && !ns.empty() ? session.find(api::jobs, name, ns) : std::nullopt;
    if (job) return explainJobWithoutPods(*job);
    throw std::runtime_error(
        fmt::format("no {} named \"{}\" has pods or a report in {}, and Goodput holds none", kind,
                    name, ns.empty() ? "any namespace" : "the namespace " + ns));
  }
  if (known.size() > 1) {
    throw UsageError(fmt::format("that could be {} or {}; give its kind and -n",
                                 describe(*known.begin()), describe(*known.rbegin())));
  }

  Explanation explanation = explainWorkload(session, *known.begin(), decisions);
  model::ByName<int> standings;
  for (const auto& pod : pods) {
    if (same(*pod->workload, *known.begin())) ++standings[standingOf(*pod)];
  }
  for (const auto& [standing, count] : standings) {
    explanation.pods += fmt::format("{} {}. ", model::counted(count, "pod"), standing);
  }
  return explanation;
}

}  // namespace

Explanation explain(Session& session, std::string kind, const std::string& name,
                    bool anyNamespace) {
  kind = canonical(kind);
  if (kind == "tier") return explainTier(session, name);
  if (kind.starts_with("poolautoscaler") || kind.starts_with("nodehealthpolic")) {
    throw UsageError("explain takes a node, a pool, a tier, a pod or a workload. Try pool/NAME");
  }
  Explanation explanation =
      kind == "node"   ? explainNode(session, name)
      : kind == "pool" ? explainPool(session, name)
      : kind == "pod"  ? explainPod(session, name)
                       : explainNamed(session, kind, name, anyNamespace ? "" : session.ns());
  explanation.tiers = tiersBehind(explanation, session);
  return explanation;
}

Bill::Loss lossTo(const json::Document& workloadReport, std::string_view node) {
  Bill::Loss sum;
  for (const Bill::Loss& loss : Bill(workloadReport["status"]["economics"]).losses) {
    if (loss.node != node) continue;
    sum.cost += loss.cost;
    sum.fraction += loss.fraction;
  }
  return sum;
}

}  // namespace goodput::cli
