#include "model/scaling/inventory/orders.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/back_off.h"
#include "model/scaling/capacity/nodes.h"

namespace goodput::model::scaling {
namespace {

/// Growing a group before its provider has acted on a deletion would cancel that deletion.
constexpr Duration deletionPickUp = 30s;
/// After this, a machine that is still not being deleted is back in service, if the target has
/// room for it.
constexpr Duration deletionPatience = 10min;
/// A target that returns to its old value within this has been set back by another controller.
constexpr Duration reversalWindow = 10min;

constexpr Duration firstBackOff = 5min;
constexpr Duration longestBackOff = 30min;
constexpr Duration forgetFailures = 3h;

bool hasSurplus(const NodeGroup& group) {
  return std::ranges::count(group.machines, false, &Machine::deleting) > group.target;
}

}  // namespace

int Orders::reviewResize(std::vector<Replacement>& replacements) {
  if (record_.backOff && now_ > record_.backOff->until + forgetFailures) record_.backOff.reset();
  const NodeGroup* group = lookUp(snapshot_.groups, pool_.meta.name);
  if (!group || !group->problem.empty()) return 0;

  std::erase_if(record_.deletions, [&](const Deletion& deletion) {
    if (group->keeps(deletion.machine)) {
      return timers_.due(deletion.at + deletionPatience) && !hasSurplus(*group);
    }
    const FleetNode* member = snapshot_.fleet.member(deletion.node);
    return !group->machine(deletion.machine) &&
           (!member || member->node->meta.created > deletion.at);
  });

  const auto intent = std::exchange(record_.intent, std::nullopt);
  if (!intent || group->target != intent->from) {
    if (intent) record_.lastResize = intent;
    noteReversal(*group);
    return 0;
  }
  if (mayStillLand(*group, *intent)) {
    record_.intent = intent;
    return 0;
  }
  const auto wasPartOfIt = [&](const auto& each) { return each.at == intent->at; };
  std::erase_if(record_.orders, wasPartOfIt);
  std::erase_if(record_.deletions, wasPartOfIt);
  std::erase_if(replacements, wasPartOfIt);
  if (group->refusal.empty()) return std::max(0, intent->to - intent->from);
  noteRefusal(*intent, {BackOff::Kind::Refused, group->refusal});
  return 0;
}

// An externalgrpc resize is a delta with no precondition, so one that is sent again beside a slow
// first would buy twice. Repeated refusals lead to a back-off instead.
bool Orders::mayStillLand(const NodeGroup& group, const Intent& intent) {
  if (!pool_.scaling || !pool_.scaling->externalGrpc || !group.refusal.empty()) return false;
  return !timers_.due(intent.at + pool_.scaling->externalGrpc->settleTime);
}

void Orders::noteRefusal(const Intent& intent, BackOff cause) {
  if (intent.to < intent.from) {
    record_.keepNodesUntil = now_ + longestBackOff;
  } else {
    backOff(std::move(cause));
  }
}

// Sending a reversed resize again at once would make and delete machines in a loop.
void Orders::noteReversal(const NodeGroup& group) {
  if (!record_.lastResize) return;
  const Intent last = *record_.lastResize;
  const bool recent = now_ < last.at + reversalWindow;
  if (recent && group.target != last.from) return;
  record_.lastResize.reset();
  if (recent) noteRefusal(last, {.kind = BackOff::Kind::SetBack, .resize = last});
}

void Orders::backOff(BackOff cause) {
  if (record_.backOff && now_ < record_.backOff->until) return;
  const int failures = record_.backOff ? record_.backOff->failures : 0;
  cause.since = now_;
  cause.until = now_ + base::backOff(firstBackOff, failures, longestBackOff);
  cause.failures = failures + 1;
  record_.backOff = std::move(cause);
}

void Orders::follow(PoolStock& stock, bool halted) {
  if (stock.resizable()) {
    closeFilledOrders(stock);
    if (!halted) giveUpOnLateNodes(stock);
    stock.deletionPending = std::ranges::any_of(record_.deletions, [&](const Deletion& each) {
      return stock.group->keeps(each.machine) && !timers_.due(each.at + deletionPickUp);
    });
  }
  if (record_.backOff) timers_.due(record_.backOff->until);
  watchNewNodes(stock);
}

// Nodes are taken to arrive in the order that they were asked for.
void Orders::closeFilledOrders(const PoolStock& stock) {
  auto& orders = record_.orders;
  int left = stock.outstanding();
  std::for_each(orders.rbegin(), orders.rend(),
                [&](Order& order) { left -= order.nodes = std::min(order.nodes, left); });
  for (const Order& order : orders) {
    const bool givenUp = record_.backOff && record_.backOff->until >= order.at;
    if (order.nodes == 0 && !order.adopted && !givenUp) record_.bootTime = now_ - order.at;
  }
  std::erase_if(orders, [](const Order& order) { return order.nodes == 0; });
  if (left > 0) orders.push_back({.at = now_, .nodes = left, .adopted = true});
}

void Orders::giveUpOnLateNodes(PoolStock& stock) {
  const Duration timeout = stock.limits().provisionTimeout;
  std::ranges::sort(stock.unfinished, {}, [](const Machine* machine) {
    return std::tuple(machine->failure.empty(), machine->created);
  });
  const auto hopeless = std::ranges::count_if(stock.unfinished, [&](const Machine* machine) {
    return !machine->failure.empty() || timers_.due(machine->created + timeout);
  });

  int late = 0;
  for (const Order& order : record_.orders) {
    const bool gangLostOne = !order.gang.empty() && late < hopeless;
    if (!timers_.due(order.at + timeout) && !gangLostOne) break;
    stock.overdue.orders.push_back(order);
    late += order.nodes;
  }
  stock.overdue.nodes = std::min(std::max(late, static_cast<int>(hopeless)), stock.outstanding());
  if (stock.overdue.nodes == 0) return;

  const Machine* first = hopeless > 0 ? stock.unfinished.front() : nullptr;
  backOff(first && !first->failure.empty()
              ? BackOff{BackOff::Kind::MachineFailed, first->failure, first->name}
              : BackOff{.kind = BackOff::Kind::Late, .nodes = stock.overdue.nodes});
  chooseWhatToCancel(stock);

  const auto showedNoGpu = [&](const FleetNode* member) {
    return stock.isLate(*member) && member->node->ready() && member->node->allocatable.gpus() <= 0;
  };
  auto& timeouts = record_.timeoutsWithoutGpus;
  if (timeouts && std::ranges::any_of(stock.starting, showedNoGpu)) ++*timeouts;
}

void Orders::chooseWhatToCancel(PoolStock& stock) {
  int left = stock.overdue.nodes;
  for (const Machine* machine : stock.unfinished) {
    if (left-- == 0) return;
    const auto node = std::ranges::find(
        stock.starting, machine, [&](const FleetNode* each) { return stock.machineOf(*each); });
    if (node != stock.starting.end()) {
      // Pods can land on a node that has registered, so it retires as any node does.
      record_.lateNodes.push_back((*node)->name());
      continue;
    }
    if (!machine->failure.empty()) record_.failedMachines.push_back(machine->name);
    stock.overdue.machines.push_back(machine);
  }
  // With no machine to name, only our own asking is undone.
  int ours = 0;
  for (const Order& order : stock.overdue.orders) ours += order.adopted ? 0 : order.nodes;
  stock.overdue.unlisted = std::min({left, ours, stock.unlisted, stock.awaited});
}

// New nodes that keep failing the same check point to a bad image.
void Orders::watchNewNodes(PoolStock& stock) {
  constexpr Duration infancy = 30min;
  constexpr Duration probation = 5min;
  constexpr Duration keepFor = 24h;
  constexpr int tooMany = 3;

  if (!record_.firstOrder) return;
  auto& faulty = record_.faultyNewNodes;
  Time newestSound;
  for (const FleetNode* member : stock.nodes) {
    if (!cameAfter(*member->node, *record_.firstOrder)) continue;
    const Diagnosis& diagnosis = snapshot_.diagnosis.of(*member);
    const Time created = member->node->meta.created;
    if (diagnosis.health == State::Healthy && now_ >= created + probation) {
      newestSound = std::max(newestSound, created);
    }
    const Finding* fault = diagnosis.health == State::Faulty ? diagnosis.rootCause() : nullptr;
    if (fault && fault->since < created + infancy &&
        std::ranges::count(faulty, member->name(), &FaultyNewNode::node) == 0) {
      faulty.push_back({member->name(), fault->check, created});
    }
  }
  // One sound node that came as late shows that the image is not to blame.
  std::erase_if(faulty, [&](const FaultyNewNode& each) {
    return each.created <= newestSound || now_ > each.created + keepFor;
  });

  for (const FaultyNewNode& each : faulty) {
    if (std::ranges::count(faulty, each.check, &FaultyNewNode::check) >= tooMany) {
      stock.failingCheck = each.check;
    }
  }
}

}  // namespace goodput::model::scaling
