#include "model/scaling/provisioning.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "model/scaling/drain.h"
#include "model/scaling/pods.h"
#include "model/scaling/resizing.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

/// A node's creation time is cut to the second.
bool cameAfter(const FleetNode& member, Time time) { return member.node->meta.created + 1s > time; }

/// Nodes are taken to arrive in the order that they were asked for.
void closeFilledOrders(Pass& pass, Supply& supply) {
  auto& orders = supply.record->orders;
  int left = supply.outstanding();
  std::for_each(orders.rbegin(), orders.rend(),
                [&](Order& order) { left -= order.nodes = std::min(order.nodes, left); });
  std::erase_if(orders, [](const Order& order) { return order.nodes == 0; });
  if (left > 0) orders.push_back({.at = pass.now, .nodes = left, .adopted = true});
}

void giveBack(Pass& pass, const Supply& supply, const Order& order) {
  const auto ofTheGang = [&](const Shared<Pod>& pod) {
    return isDaemon(*pod) || demandKey(*pod) == order.gang;
  };
  int spare = supply.size() - supply.floor() - static_cast<int>(supply.record->lateNodes.size());
  for (const FleetNode* member : supply.nodes) {
    if (!cameAfter(*member, order.at) || supply.isLate(*member)) continue;
    if (std::ranges::count(supply.starting, member) > 0) continue;
    if (!std::ranges::all_of(member->pods, ofTheGang) || spare-- <= 0) continue;
    pass.memory.retirements.try_emplace(member->name(), std::string(reasons::gangIncomplete),
                                        pass.now);
  }
}

/// Says why, if it may not go.
void cancelIfCleared(Pass& pass, Supply& supply, const Clearance& clearance,
                     std::string_view what) {
  if (clearance) return remove(pass, supply, clearance);
  pass.plan.decisions.push_back(
      {.pool = supply.name(),
       .reason = reasons::blocked,
       .message = fmt::format("{} keeps {}: {}.", supply.name(), what, clearance.objection())});
}

/// `ours` of the `nodes` were asked for by us.
void cancel(Pass& pass, Supply& supply, int nodes, int ours) {
  for (const Machine* machine : supply.unfinished) {
    if (nodes-- == 0) return;
    const auto node = std::ranges::find(supply.starting, machine, [&](const FleetNode* member) {
      return supply.machineOf(*member);
    });
    if (node != supply.starting.end()) {
      // Pods can land on it, so it retires as any node does.
      supply.record->lateNodes.push_back((*node)->name());
      continue;
    }
    if (!machine->failure.empty()) supply.record->failedMachines.push_back(machine->name);
    if (mayShrink(pass, supply)) {
      cancelIfCleared(pass, supply, Clearance::ofMachine(supply, *machine),
                      "the late machine " + machine->name);
    }
  }
  // With no machine to name, only our own asking is undone.
  const int unnamed = std::min({nodes, ours, supply.unlisted, supply.awaited});
  if (unnamed > 0 && mayShrink(pass, supply)) {
    cancelIfCleared(pass, supply, Clearance::ofUnlisted(supply, unnamed), "its target");
  }
}

/// A failed machine that could not go at first goes when it can, with no second back-off. Returns
/// how many go now.
int cancelFailedMachines(Pass& pass, Supply& supply) {
  if (!mayShrink(pass, supply)) return 0;
  return static_cast<int>(std::erase_if(supply.failed, [&](const Machine* machine) {
    const auto clearance = Clearance::ofMachine(supply, *machine);
    cancelIfCleared(pass, supply, clearance, "the failed machine " + machine->name);
    return static_cast<bool>(clearance);
  }));
}

/// Returns how many of the outstanding nodes will not come.
int giveUpOnLateNodes(Pass& pass, Supply& supply) {
  const Duration timeout = supply.limits().provisionTimeout;
  std::ranges::sort(supply.unfinished, {}, [](const Machine* machine) {
    return std::tuple(machine->failure.empty(), machine->created);
  });
  const auto hopeless = std::ranges::count_if(supply.unfinished, [&](const Machine* machine) {
    return !machine->failure.empty() || pass.due(machine->created + timeout);
  });

  std::vector<Order> failed;
  int late = 0;
  int ours = 0;
  for (const Order& order : supply.record->orders) {
    const bool gangLostOne = !order.gang.empty() && late < hopeless;
    if (!pass.due(order.at + timeout) && !gangLostOne) break;
    failed.push_back(order);
    late += order.nodes;
    ours += order.adopted ? 0 : order.nodes;
  }
  late = std::min(std::max(late, static_cast<int>(hopeless)), supply.outstanding());
  if (late == 0) return 0;

  const std::string failure = hopeless > 0 ? supply.unfinished.front()->failure : "";
  backOff(*supply.record,
          failure.empty() ? fmt::format("{} did not come up within {}", counted(late, "node"),
                                        formatDuration(timeout))
                          : fmt::format("{} failed: {}", supply.unfinished.front()->name, failure),
          pass.now);
  cancel(pass, supply, late, ours);
  const auto showedNoGpu = [&](const FleetNode* member) {
    return supply.isLate(*member) && member->node->ready() && member->node->allocatable.gpus() <= 0;
  };
  auto& timeouts = supply.record->timeoutsWithoutGpus;
  if (timeouts && std::ranges::any_of(supply.starting, showedNoGpu)) ++*timeouts;
  for (const Order& order : failed) {
    if (pass.waits(order.gang)) giveBack(pass, supply, order);
  }
  return late;
}

}  // namespace

void followOrders(Pass& pass, Supply& supply) {
  int coming = supply.outstanding();
  if (supply.resizable() && pass.enforcing()) {
    closeFilledOrders(pass, supply);
    if (pass.halt.empty()) {
      coming -= giveUpOnLateNodes(pass, supply);
      // `size()` subtracts all that is dropped, so it must count these first.
      supply.awaited += cancelFailedMachines(pass, supply);
    }
  }
  const auto close = [&](const FleetNode* member) {
    if (Slot* slot = pass.room.slotOf(*member)) slot->closed = true;
  };
  std::ranges::for_each(supply.starting, close);
  std::ranges::for_each(supply.leaving, close);
  for (const std::string& name : supply.record->lateNodes) close(pass.snapshot.fleet.member(name));
  for (; coming > 0 && supply.newNode; --coming) pass.room.open(supply.newNode->blank);

  const auto& backOff = supply.record->backOff;
  if (!backOff || pass.due(backOff->until)) return;
  pass.plan.decisions.push_back(
      {.pool = supply.name(),
       .reason = reasons::provisioningFailed,
       .since = backOff->since,
       .message = fmt::format("{} gets no new node until {}, because {}.", supply.name(),
                              clockTime(backOff->until), backOff->cause)});
}

void watchNewNodes(Pass& pass, Supply& supply) {
  constexpr Duration infancy = 30min;
  constexpr Duration probation = 5min;
  constexpr Duration memory = 24h;
  constexpr int strikesAllowed = 3;

  PoolRecord& record = *supply.record;
  if (!record.firstOrder) return;
  Time newestSound;
  for (const FleetNode* member : supply.nodes) {
    if (!cameAfter(*member, *record.firstOrder)) continue;
    const Diagnosis& diagnosis = pass.snapshot.diagnosis.of(*member);
    const Time created = member->node->meta.created;
    if (diagnosis.health == State::Healthy && pass.now >= created + probation) {
      newestSound = std::max(newestSound, created);
    }
    const Finding* fault = diagnosis.health == State::Faulty ? diagnosis.rootCause() : nullptr;
    if (fault && fault->since < created + infancy &&
        std::ranges::count(record.strikes, member->name(), &Strike::node) == 0) {
      record.strikes.push_back({member->name(), fault->check, created});
    }
  }
  // One sound node that came as late shows that the image is not to blame.
  std::erase_if(record.strikes, [&](const Strike& strike) {
    return strike.created <= newestSound || pass.now > strike.created + memory;
  });

  for (const Strike& strike : record.strikes) {
    if (std::ranges::count(record.strikes, strike.check, &Strike::check) >= strikesAllowed) {
      supply.failingCheck = strike.check;
    }
  }
}

}  // namespace goodput::model::scaling
