#include "model/economics/books.h"

#include <algorithm>
#include <ranges>

namespace goodput::model {
namespace {

constexpr Duration workloadRetention = 7 * 24h;

/// A stall begins below the first fraction and ends at the second, so noise cannot end it.
constexpr double stallBegins = 0.01;
constexpr double stallEnds = 0.05;

bool looksHung(const PodUsage& pod, double limit) {
  if (!pod.productivity || pod.productivity->fraction >= limit) return false;
  return pod.stalled || (pod.productivity->basis == Basis::Progress && pod.utilization > 0.5);
}

}  // namespace

void Books::restorePool(const std::string& uid, Totals totals) {
  pools_[uid] = {std::move(totals)};
}

void Books::restoreWorkload(const Workload& workload, Totals totals, std::optional<Time> ended) {
  workloads_[workload] = {std::move(totals), ended};
}

Accounts Books::record(const Fleet& fleet, const Usage& usage, Time now) {
  const bool watched = lastRecord_ && now - *lastRecord_ <= longestMeasuredSpan_;
  const Span span{watched ? std::min(*lastRecord_, now) : now, now};
  lastRecord_ = now;

  Time recordedTo = span.from;
  for (const auto& [uid, book] : pools_) recordedTo = std::min(recordedTo, book.totals.through);

  for (const RedoneWork& work : restarts_.record(usage, span.from, now)) charge(work);
  Accounts accounts;
  recordNodes(usage, accounts);
  recordPools(fleet, usage, span, accounts);
  recordWorkloads(usage, span, recordedTo, accounts);
  closeWorkloads(now, accounts);
  return accounts;
}

// Nothing before `through` is ever added, which is what keeps a restart, a change of leader or a
// clock that steps back from counting an hour twice.
void Books::accrue(Totals& totals, const Split& rate, Time began, Span span) {
  const Time from = std::max(totals.through, began);
  const auto hours = [](Time start, Time end) { return std::max(0.0, toHours(end - start)); };
  totals.split.unmeasured += rate.total() * hours(from, span.from);
  totals.split.addByCause(rate, hours(std::max(from, span.from), span.to));
}

void Books::charge(const RedoneWork& work) {
  if (const auto pool = pools_.find(work.pool); pool != pools_.end()) {
    pool->second.totals.redone[work.cause] += work.amount;
    pool->second.enteredRedone[work.cause] += work.amount;
  }
  if (const auto workload = workloads_.find(work.workload); workload != workloads_.end()) {
    workload->second.totals.redone[work.cause] += work.amount;
  }
}

void Books::recordNodes(const Usage& usage, Accounts& accounts) {
  for (const NodeUsage& each : usage) {
    const Meta& meta = each.node->meta;
    NodeBook& book = nodes_[meta.name];
    if (book.uid != meta.uid) book = {meta.uid};
    accounts.nodes.emplace_hint(accounts.nodes.end(), meta.name,
                                NodeAccount{{book.history.add(splitOf(each)), each.priced}});
  }
  if (nodes_.size() > accounts.nodes.size()) {
    std::erase_if(nodes_, [&](const auto& book) { return !accounts.nodes.contains(book.first); });
  }
  for (const auto& [name, account] : accounts.nodes) {
    for (const auto& [blame, amount] : account.economics.split.badput) {
      if (blame.node.empty()) continue;
      const auto blamed = accounts.nodes.find(blame.node);
      if (blamed != accounts.nodes.end()) blamed->second.causedHourlyCost += amount.cost;
    }
  }
}

void Books::recordPools(const Fleet& fleet, const Usage& usage, Span span, Accounts& accounts) {
  const auto priced = std::ranges::count_if(
      fleet.cluster.pools, [&](const auto& pool) { return fleet.isPriced(*pool); });
  ByName<PoolBook> kept;
  for (const auto& pool : fleet.cluster.pools) {
    const PoolBook* known = lookUp(pools_, pool->meta.uid);
    PoolBook& book = kept[pool->meta.uid] = known ? *known : PoolBook{{span.from, span.from}};
    PoolAccount& account = accounts.pools[pool->meta.name];
    account.economics.priced = fleet.isPriced(*pool);

    Totals step{.through = book.totals.through};
    for (const NodeUsage& each : usage) {
      if (each.pool != pool) continue;
      const Meta& node = each.node->meta;
      ++account.nodes;
      // With some hours free, every cost per hour would be too low.
      account.economics.priced &= each.priced;
      account.economics.split.addByCause(accounts.nodes.at(node.name).economics.split);
      accrue(step, splitOf(each), node.created, span);
    }
    if (fleet.isPriced(*pool) && fleet.hourlyWithoutNodes > 0) {
      const Split storage{.idle = {.cost = fleet.hourlyWithoutNodes / static_cast<double>(priced)}};
      account.economics.split.add(storage);
      accrue(step, storage, pool->meta.created, span);
    }
    book.totals.through = std::max(book.totals.through, span.to);
    book.totals.split.add(step.split);
    book.entered.add(step.split);
    account.totals = book.totals;
    account.entered = book.entered;
    account.enteredRedone = book.enteredRedone;
  }
  pools_ = std::move(kept);
}

void Books::recordWorkloads(const Usage& usage, Span span, Time recordedTo, Accounts& accounts) {
  struct Held {
    const NodeUsage& node;
    const PodUsage& pod;
  };
  std::map<std::reference_wrapper<const Workload>, std::vector<Held>, std::less<Workload>> holdings;
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) holdings[*pod.pod->workload].push_back({node, pod});
  }

  for (const auto& [workload, held] : holdings) {
    // One that began while nobody was recording is billed from its start, as unmeasured.
    const Time began = std::ranges::min(held | std::views::transform([&](const Held& each) {
                                          return each.pod.pod->started.value_or(span.from);
                                        }));
    const Time since = std::clamp(began, std::min(recordedTo, span.from), span.from);
    WorkloadBook& book = workloads_.try_emplace(workload, Totals{since, since}).first->second;
    WorkloadAccount account{.pods = static_cast<int>(held.size()), .economics = {.priced = true}};
    Split rate;
    for (const auto& [node, pod] : held) {
      const Split split = splitOf(pod);
      rate.add(split);
      accrue(book.totals, split, pod.pod->started.value_or(span.from), span);
      account.economics.priced &= node.priced;
      const std::string& name = node.node->meta.name;
      if (account.nodes.empty() || account.nodes.back() != name) account.nodes.push_back(name);
    }
    book.totals.through = std::max(book.totals.through, span.to);
    book.ended.reset();

    RunningBook& running = running_[workload];
    const double limit = running.stalledSince ? stallEnds : stallBegins;
    const bool hung =
        rate.productiveFraction() < limit &&
        std::ranges::any_of(held, [&](const Held& each) { return looksHung(each.pod, limit); });
    running.stalledSince = hung ? running.stalledSince.value_or(span.to) : std::optional<Time>();
    account.economics.split = running.history.add(rate);
    account.totals = book.totals;
    account.stalledSince = running.stalledSince;
    accounts.workloads.emplace_hint(accounts.workloads.end(), workload, std::move(account));
  }
}

void Books::closeWorkloads(Time now, Accounts& accounts) {
  for (auto& [workload, book] : workloads_) {
    if (book.ended) {
      if (now - *book.ended >= workloadRetention) accounts.expired.push_back(workload);
    } else if (!accounts.workloads.contains(workload)) {
      book.ended = now;
      running_.erase(workload);
      accounts.workloads[workload] = {.economics = {.priced = book.totals.split.total().cost > 0},
                                      .totals = book.totals,
                                      .ended = now};
    }
  }
  for (const Workload& workload : accounts.expired) workloads_.erase(workload);
}

}  // namespace goodput::model
