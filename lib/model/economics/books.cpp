#include "model/economics/books.h"

#include <algorithm>
#include <ranges>

#include "model/economics/cost_report.h"

namespace goodput::model {
namespace {

constexpr Duration workloadRetention = 7 * 24h;
/// Each is a few series in Prometheus, and tenants may decide how many there are.
constexpr std::size_t mostCountedNamespaces = 200;

/// A stall begins below the first fraction and ends at the second, so noise cannot end it.
constexpr double stallBegins = 0.01;
constexpr double stallEnds = 0.05;

bool looksHung(const PodUsage& pod, double limit) {
  if (!pod.productivity || pod.productivity->fraction >= limit) return false;
  return pod.stalled || (pod.productivity->basis == Basis::Progress && pod.utilization > 0.5);
}

/// What `rate` comes to from `from` to the end of the span. The time before the span is unmeasured.
/// Callers never start before `through`, so a restart cannot count an hour twice.
Split accrued(const Split& rate, Time from, Span span) {
  Split step{.unmeasured = rate.total() * Span{from, span.from}.hours()};
  step.addByCause(rate, span.since(from).hours());
  return step;
}

}  // namespace

void Books::restorePool(const std::string& uid, Totals totals) {
  pools_[uid] = {std::move(totals)};
}

void Books::restoreWorkload(const Workload& workload, Totals totals, std::optional<Time> ended) {
  workloads_[workload] = {std::move(totals), ended};
}

std::optional<Time> Books::earliestOpen() const {
  std::optional<Time> earliest;
  const auto consider = [&](Time time) { earliest = std::min(earliest.value_or(time), time); };
  for (const auto& [uid, book] : pools_) consider(book.totals.through);
  for (const auto& [workload, book] : workloads_) {
    if (!book.ended) consider(book.totals.through);
  }
  return earliest;
}

Accounts Books::record(const Fleet& fleet, const Usage& usage, Time now) {
  const bool watched = lastRecord_ && now - *lastRecord_ <= longestMeasuredSpan_;
  const Span span{watched ? std::min(*lastRecord_, now) : now, now};
  lastRecord_ = now;
  forgetFutureTimes(span);

  Time recordedTo = span.from;
  for (const auto& [uid, book] : pools_) recordedTo = std::min(recordedTo, book.totals.through);

  for (const RedoneWork& work : restarts_.record(usage, span.from, now)) charge(work);
  Accounts accounts{span};
  recordNodes(usage, accounts);
  recordPools(fleet, usage, span, accounts);
  recordEndedPods(usage, recordedTo, span);
  recordWorkloads(usage, span, recordedTo, accounts);
  closeWorkloads(accounts);
  accounts.enteredByNamespace = enteredByNamespace_;
  return accounts;
}

void Books::forgetFutureTimes(Span span) {
  const auto mend = [&](Totals& totals) {
    totals.through = unlessFuture(totals.through, span.to).value_or(span.from);
    totals.since = std::min(totals.since, totals.through);
  };
  for (auto& [uid, book] : pools_) mend(book.totals);
  for (auto& [workload, book] : workloads_) mend(book.totals);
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
  ByName<PoolBook> kept;
  for (const auto& pool : fleet.cluster.pools) {
    const PoolBook* known = lookUp(pools_, pool->meta.uid);
    PoolBook& book = kept[pool->meta.uid] = known ? *known : PoolBook{{span.from, span.from}};
    PoolAccount& account = accounts.pools[pool->meta.name];
    account.economics.priced = fleet.isPriced(*pool);

    const Time through = book.totals.through;
    Split step;
    for (const NodeUsage& each : usage) {
      if (each.pool != pool) continue;
      const Meta& node = each.node->meta;
      ++account.nodes;
      // With some hours free, every cost per hour would be too low.
      account.economics.priced &= each.priced;
      account.economics.split.addByCause(accounts.nodes.at(node.name).economics.split);
      step.add(accrued(splitOf(each), std::max(through, node.created), span));
    }
    const Split storage{.idle = {.cost = hourlyWithoutNodes(fleet, *pool)}};
    account.economics.split.add(storage);
    step.add(accrued(storage, std::max(through, pool->meta.created), span));
    book.totals.through = std::max(book.totals.through, span.to);
    book.totals.split.add(step);
    book.entered.add(step);
    account.totals = book.totals;
    account.entered = book.entered;
    account.enteredRedone = book.enteredRedone;
  }
  pools_ = std::move(kept);
}

// One that began while nobody was recording is billed from its start, as unmeasured.
Books::WorkloadBook& Books::bookOf(const Workload& workload, Time began, Time recordedTo,
                                   Span span) {
  const Totals empty{std::clamp(began, recordedTo, span.from), recordedTo};
  return workloads_.try_emplace(workload, empty).first->second;
}

void Books::enter(const Workload& workload, WorkloadBook& book, const Split& step) {
  book.totals.split.add(step);
  book.ended.reset();
  const bool named = enteredByNamespace_.size() < mostCountedNamespaces ||
                     enteredByNamespace_.contains(workload.ns);
  enteredByNamespace_[named ? workload.ns : std::string(others)].add(step);
}

void Books::recordEndedPods(const Usage& usage, Time recordedTo, Span span) {
  std::multimap<Time, const EndedPod*> byStart;
  for (const NodeUsage& node : usage) {
    for (const EndedPod& each : node.endedPods)
      byStart.emplace(each.pod->started.value_or(each.at), &each);
  }
  for (const auto& [started, each] : byStart) {
    const Workload& workload = *each->pod->workload;
    const auto known = workloads_.find(workload);
    const Time billedTo = known == workloads_.end()
                              ? recordedTo
                              : known->second.ended.value_or(known->second.totals.through);
    const double hours = Span{billedTo, each->at}.since(started).hours();
    if (hours <= 0) continue;
    enter(workload, bookOf(workload, started, recordedTo, span),
          {.unmeasured = each->held * hours});
  }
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
    const Time began = std::ranges::min(held | std::views::transform([&](const Held& each) {
                                          return each.pod.pod->started.value_or(span.from);
                                        }));
    WorkloadBook& book = bookOf(workload, began, recordedTo, span);
    WorkloadAccount account{.pods = static_cast<int>(held.size()), .economics = {.priced = true}};
    Split rate, step;
    for (const auto& [node, pod] : held) {
      const Split split = splitOf(pod);
      rate.add(split);
      const Time started = pod.pod->started.value_or(span.from);
      step.add(accrued(split, std::max(book.totals.through, started), span));
      account.economics.priced &= node.priced;
      const std::string& name = node.node->meta.name;
      if (account.nodes.empty() || account.nodes.back() != name) account.nodes.push_back(name);
    }
    enter(workload, book, step);
    book.totals.through = std::max(book.totals.through, span.to);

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

void Books::closeWorkloads(Accounts& accounts) {
  const auto [recordedTo, now] = accounts.span;
  for (auto& [workload, book] : workloads_) {
    if (book.ended) {
      if (now - *book.ended >= workloadRetention) accounts.expired.push_back(workload);
    } else if (!accounts.workloads.contains(workload)) {
      book.ended = now;
      book.totals.through = std::max(book.totals.through, recordedTo);
      running_.erase(workload);
      accounts.workloads[workload] = {.economics = {.priced = book.totals.split.total().cost > 0},
                                      .totals = book.totals,
                                      .ended = now};
    }
  }
  for (const Workload& workload : accounts.expired) workloads_.erase(workload);
}

}  // namespace goodput::model
