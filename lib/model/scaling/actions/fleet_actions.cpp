#include "model/scaling/actions/fleet_actions.h"

#include "model/names.h"
#include "model/pods.h"
#include "model/scaling/types/queue_index.h"

namespace goodput::model::scaling {

std::vector<Action> fleetActions(const Snapshot& snapshot,
                                 const std::set<std::string_view>& retiring, const PodSet& withheld,
                                 std::span<const Move> moves, Timers& timers) {
  // Manifests that are applied together arrive in any order.
  constexpr Duration claimsComeWithin = 1min;
  const Fleet& fleet = snapshot.fleet;
  const QueueIndex queued(snapshot.queues, snapshot.capacityRequests);
  std::vector<Action> actions;
  for (const auto& node : fleet.cluster.nodes) {
    const bool wanted = retiring.contains(node->meta.name);
    if (wanted != node->hasTaint(names::removalTaint))
      actions.emplace_back(SetRemovalTaint{node, wanted});
  }
  for (const auto& pod : fleet.cluster.pods) {
    if (!atOurGate(*pod) || pod->deleting) continue;
    if (pod->lacksClaim && !timers.due(pod->meta.created + claimsComeWithin)) continue;
    if (!withheld.contains(pod.get()) || queued.passesGate(*pod))
      actions.emplace_back(LiftGate{pod});
  }
  for (const Move& move : moves) {
    if (move.verdict == Move::Verdict::Go) actions.emplace_back(Evict{.pods = move.pods});
  }
  return actions;
}

}  // namespace goodput::model::scaling
