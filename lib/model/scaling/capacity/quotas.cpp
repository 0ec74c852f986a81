#include "model/scaling/capacity/quotas.h"

#include <algorithm>

#include "model/scaling/capacity/fit.h"

namespace goodput::model::scaling {
namespace {

/// A Workload that was let through keeps its claim on free quota for this long, where Kueue does
/// not admit it after all. Each such mistake then lets only one quota's worth through.
constexpr Duration claimsQuotaFor = 2h;

double nominalOf(const QuotaHolder& holder, std::string_view flavor) {
  const auto quota = std::ranges::find(holder.quotas, flavor, &QuotaHolder::Quota::flavor);
  return quota == holder.quotas.end() ? 0 : quota->nominal;
}

}  // namespace

double Quotas::Account::usedOf(std::string_view flavor, std::optional<int> below) const {
  const auto found = used.find(flavor);
  if (found == used.end()) return 0;
  double gpus = 0;
  for (const auto& [priority, each] : found->second) gpus += !below || priority < *below ? each : 0;
  return gpus;
}

Quotas::Quotas(const Queues& queues, Time now) : queues_(queues) {
  for (const auto& queue : queues.clusterQueues) {
    accounts_[queue->meta.name] = {queue.get(), queue->cohort.empty() ? "" : rootOf(*queue)};
  }
  for (const auto& workload : queues.workloads) {
    const auto account = accounts_.find(*workload->clusterQueue);
    if (account == accounts_.end()) continue;
    if (!workload->letThrough) account->second.foreign.push_back(workload.get());
    for (const auto& [flavor, gpus] : workload->usage)
      account->second.used[*flavor][workload->priority] += gpus;
  }
  for (const auto& workload : queues.workloads) {
    if (!workload->letThrough || workload->hasQuota()) continue;
    const Account* account =
        workload->gatedByOthers || !workload->active ? nullptr : accountOf(*workload);
    if (!account) continue;
    accounts_.at(account->queue->meta.name).hasWaiter = true;
    if (now < *workload->letThrough + claimsQuotaFor && take(*workload))
      due_.insert(workload.get());
  }
}

std::string_view Quotas::rootOf(const QuotaHolder& holder) const {
  const QuotaHolder* top = &holder;
  // Kueue stops a tree that has a cycle.
  for (std::size_t depth = 0; depth <= queues_.cohorts.size() && !top->cohort.empty(); ++depth) {
    const QuotaHolder* parent = named(queues_.cohorts, top->cohort).get();
    if (!parent) return top->cohort;
    top = parent;
  }
  return top->meta.name;
}

const Quotas::Account* Quotas::accountOf(const QueuedWorkload& workload) const {
  const std::string* name =
      lookUp(queues_.localQueues, workload.meta.ns + '/' + *workload.localQueue);
  const auto found = name ? accounts_.find(*name) : accounts_.end();
  return found == accounts_.end() ? nullptr : &found->second;
}

bool Quotas::suits(std::string_view flavor, const Pod& pod) const {
  const Labels* labels = lookUp(queues_.flavors, flavor);
  const auto& terms = pod.constraints().nodes.terms;
  return !labels || terms.empty() || std::ranges::any_of(terms, [&](const Selector& term) {
    return std::ranges::all_of(term.requirements, [&](const Requirement& each) {
      return !labels->find(each.key) || each.matches(*labels);
    });
  });
}

Quotas::Fit Quotas::fitOf(const Account& account, const QuotaHolder::Quota& quota, double gpus,
                          int priority) const {
  const double borrowed = account.usedOf(quota.flavor) + gpus - quota.nominal;
  double lendable = 0;
  double reclaimable = 0;
  for (const auto& [name, other] : accounts_) {
    if (account.root.empty() || other.root != account.root || &other == &account) continue;
    const double spare = nominalOf(*other.queue, quota.flavor) - other.usedOf(quota.flavor);
    lendable += spare;
    // Fair sharing takes from those that borrow more than this queue would.
    reclaimable += std::max(0.0, -spare - std::max(0.0, borrowed));
  }
  for (const auto& cohort : queues_.cohorts) {
    if (rootOf(*cohort) == account.root) lendable += nominalOf(*cohort, quota.flavor);
  }
  if (borrowed <= std::min(lendable, quota.borrowingLimit) + slack) return Fit::Yes;

  const double own = account.queue->preemptsOwn ? account.usedOf(quota.flavor, priority) : 0;
  if (account.queue->reclaims) lendable += reclaimable;
  return borrowed - own <= std::min(lendable, quota.borrowingLimit) + slack ? Fit::ByPreempting
                                                                            : Fit::No;
}

Quotas::Assignment Quotas::assign(const Account& account, const QueuedWorkload& workload) const {
  Assignment assignment;
  for (const PodTemplates::Set& set : workload.templates.sets) {
    const double gpus = set.pod->requests.gpuDevices() * set.minCount;
    std::optional<std::pair<Fit, std::string_view>> best;
    for (const QuotaHolder::Quota& quota : account.queue->quotas) {
      if (!suits(quota.flavor, *set.pod)) continue;
      double all = gpus;
      for (const auto& [flavor, earlier] : assignment.gpus)
        all += flavor == quota.flavor ? earlier : 0;
      const Fit fit = fitOf(account, quota, all, workload.priority);
      if (!best || fit > best->first) best = {fit, quota.flavor};
    }
    if (!best && !account.queue->quotas.empty()) assignment.fit = Fit::No;
    if (!best) continue;
    assignment.fit = std::min(assignment.fit, best->first);
    assignment.gpus.emplace_back(best->second, gpus);
  }
  return assignment;
}

// Kueue hands quota to jobs that we do not gate as soon as it is free, so we would never see any.
bool Quotas::isOvertaken(const Account& account, const QueuedWorkload& workload) {
  return !account.hasWaiter && !account.keepsPlace &&
         std::ranges::any_of(account.foreign, [&](const QueuedWorkload* other) {
           return other->meta.created > workload.meta.created &&
                  other->priority <= workload.priority;
         });
}

const Labels* Quotas::flavorOf(const QueuedWorkload& workload) const {
  const Account* account = accountOf(workload);
  if (!account) return nullptr;
  std::set<std::string_view> flavors;
  for (const auto& [flavor, gpus] : assign(*account, workload).gpus) flavors.insert(flavor);
  return flavors.size() == 1 ? lookUp(queues_.flavors, *flavors.begin()) : nullptr;
}

Quotas::Fit Quotas::fitOf(const QueuedWorkload& workload) const {
  if (workload.gatedByOthers || !workload.active) return Fit::No;
  const Account* account = accountOf(workload);
  if (!account || account->queue->stopped || (account->queue->strictFifo && account->keepsPlace))
    return Fit::No;
  const Fit fit = assign(*account, workload).fit;
  return fit == Fit::No && isOvertaken(*account, workload) ? Fit::ByPreempting : fit;
}

bool Quotas::take(const QueuedWorkload& workload) {
  const Account* account = accountOf(workload);
  if (!account) return false;
  accounts_.at(account->queue->meta.name).hasWaiter = true;
  const Assignment assignment = assign(*account, workload);
  if (assignment.fit == Fit::No) return false;
  for (const auto& [flavor, gpus] : assignment.gpus) {
    // What is not running yet cannot be preempted.
    accounts_.at(account->queue->meta.name).used[flavor][std::numeric_limits<int>::max()] += gpus;
  }
  return true;
}

void Quotas::keepPlaceOf(const QueuedWorkload& workload) {
  const Account* account =
      workload.gatedByOthers || !workload.active ? nullptr : accountOf(workload);
  if (account) accounts_.at(account->queue->meta.name).keepsPlace = true;
}

bool Quotas::keepsPlaceAheadOf(const QueuedWorkload& workload) const {
  const Account* account = accountOf(workload);
  return account && account->keepsPlace;
}

std::string_view Quotas::queueOf(const QueuedWorkload& workload) const {
  const Account* account = accountOf(workload);
  return account ? std::string_view(account->queue->meta.name) : std::string_view();
}

}  // namespace goodput::model::scaling
