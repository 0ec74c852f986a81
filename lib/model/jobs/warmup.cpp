#include "model/jobs/warmup.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "model/names.h"
#include "model/pause.h"

namespace goodput::model {
namespace {

/// Labels that put a node in its pool may come a little after the node does.
constexpr Duration patienceForPool = 10min;

void consider(WarmupPlan& plan, const Shared<Node>& node, const Pool* pool,
              const List<NodeJob>& jobs, const std::optional<Pause>& pause, Time now) {
  const auto end = [&](bool asPlanned, std::string message) {
    plan.ends.push_back({node, asPlanned, std::move(message)});
  };
  if (!pool) {
    if (now >= node->meta.created + patienceForPool) end(false, "No GPUPool selects the node.");
    return;
  }
  if (!pool->warmup) return end(true, fmt::format("{} has no warm-up.", pool->meta.name));

  const std::string name = "warmup-" + node->meta.uid;
  const auto job = named(jobs, name);
  if (!job) {
    if (!node->ready()) return;
    // To wait for the end of the pause would leave a node that is paid for empty.
    if (pause) return end(false, noticeOf(*pause));
    plan.orders.push_back({name, node, *pool->warmup});
  } else if (job->outcome == NodeJob::Outcome::Passed) {
    end(true, fmt::format("The Job {} has finished.", job->meta.key()));
  } else if (job->outcome == NodeJob::Outcome::Failed) {
    end(false, fmt::format("The Job {} has failed.", job->meta.key()));
  } else if (now >= job->meta.created + pool->warmup->timeout) {
    end(false, fmt::format("The Job {} took over {}.", job->meta.key(),
                           formatDuration(pool->warmup->timeout)));
  }
}

}  // namespace

WarmupPlan planWarmups(const Fleet& fleet, const List<NodeJob>& jobs, Time now) {
  WarmupPlan plan;
  const auto pause = pauseAt(fleet.cluster.pauses, now);
  for (const auto& node : fleet.cluster.nodes) {
    if (!node->hasTaint(names::warmupTaint)) continue;
    const FleetNode* member = fleet.member(node->meta.name);
    consider(plan, node, member ? member->pool.get() : nullptr, jobs, pause, now);
  }
  return plan;
}

}  // namespace goodput::model
