#include "model/economics/redone.h"

#include <algorithm>
#include <set>

#include "model/checks/table.h"
#include "model/pods.h"

namespace goodput::model {
namespace {

/// A job may die of a fault before a sample shows that fault, or just after it has passed.
constexpr Duration faultShowsWithin = 5min;
/// A job that stays away for longer has ended.
constexpr Duration comesBackWithin = 6h;

struct Present {
  const PodUsage* usage;
  const Node* node;
};

/// The pods of the workloads that declare a checkpoint or are being waited for, by `jobKey`.
ByName<std::vector<Present>> jobsOf(const Usage& usage, std::set<Workload> followed) {
  for (const NodeUsage& node : usage) {
    for (const PodUsage& each : node.pods) {
      if (each.pod->hints().lastCheckpoint) followed.insert(*each.pod->workload);
    }
  }
  ByName<std::vector<Present>> jobs;
  if (followed.empty()) return jobs;
  for (const NodeUsage& node : usage) {
    for (const PodUsage& each : node.pods) {
      if (each.pod->deleting || !followed.contains(*each.pod->workload)) continue;
      jobs[jobKey(*each.pod)].push_back({&each, node.node.get()});
    }
  }
  return jobs;
}

}  // namespace

void Restarts::noteFaults(const Usage& usage, Time now) {
  std::erase_if(faults_,
                [&](const auto& each) { return now > each.second.seen + faultShowsWithin; });
  for (const NodeUsage& node : usage) {
    if (node.fault->empty()) continue;
    faults_[node.node->meta.name] = {*node.fault, node.pool ? node.pool->meta.uid : "",
                                     node.faultySince, now};
  }
}

// Jobs also end, crash and are preempted beside a fault that they had long lived with. Only a grave
// one is taken to bring down a gang much later, as by a collective's timeout or an evacuation.
void Restarts::blame(Break& broken) const {
  for (const std::string& node : broken.nodes) {
    const Fault* fault = lookUp(faults_, node);
    if (!fault || fault->seen > broken.at + faultShowsWithin) continue;
    const Check* check = builtInCheck(fault->check);
    const bool grave = broken.nodes.size() > 1 && check && check->effect == Effect::NoSchedule;
    if (!grave && fault->since + faultShowsWithin < broken.at) continue;
    if (broken.charge && severityRank(broken.charge->cause) <= severityRank(fault->check)) continue;
    broken.charge = {broken.run.workload, fault->pool, fault->check, broken.run.unsaved};
  }
}

std::vector<RedoneWork> Restarts::record(const Usage& usage, Time from, Time now) {
  noteFaults(usage, now);
  std::set<Workload> followed;
  for (const auto& [key, run] : runs_) followed.insert(run.workload);
  for (const Break& each : breaks_) followed.insert(each.run.workload);

  ByName<Run> runs;
  /// By `requestKey`, when its newest pod was made.
  ByName<Time> newest;
  for (const auto& [key, pods] : jobsOf(usage, std::move(followed))) {
    const Pod& first = *pods.front().usage->pod;
    Run& run = runs[key] = {*first.workload, requestKey(first)};
    Amount productive;
    Time started;
    for (const auto& [each, node] : pods) {
      run.members.push_back({each->pod->meta.uid, node->meta.name});
      run.checkpoint = std::max(run.checkpoint, each->pod->hints().lastCheckpoint);
      productive += splitOf(*each).productive;
      started = std::max(started, each->pod->started.value_or(now));
      newest[run.request] = std::max(newest[run.request], each->pod->meta.created);
    }
    const Run* before = lookUp(runs_, key);
    const auto stays = [&](const Member& member) {
      return std::ranges::count(run.members, member.uid, &Member::uid) > 0;
    };
    if (before && !std::ranges::all_of(before->members, stays)) continue;
    const bool goesOn = before && before->checkpoint == run.checkpoint;
    const Time since = goesOn ? from : std::max(run.checkpoint.value_or(now), started);
    if (goesOn) run.unsaved = before->unsaved;
    if (run.checkpoint) run.unsaved += productive * std::max(0.0, toHours(now - since));
    runs_.erase(key);
  }

  // What is left of the last interval's runs has lost a member.
  for (auto& [key, run] : std::exchange(runs_, std::move(runs))) {
    std::vector<std::string> nodes;
    for (const Member& member : run.members) nodes.push_back(member.node);
    if (run.unsaved.gpus > 0) breaks_.push_back({std::move(run), from, std::move(nodes)});
  }

  std::vector<RedoneWork> redone;
  std::erase_if(breaks_, [&](Break& broken) {
    blame(broken);
    if (!broken.charge) return now > broken.at + faultShowsWithin;
    const Time* made = lookUp(newest, broken.run.request);
    // A creation time has no fraction of a second.
    const bool back = made && *made + 1s >= broken.at;
    if (back) redone.push_back(*broken.charge);
    return back || now > broken.at + comesBackWithin;
  });
  return redone;
}

}  // namespace goodput::model
