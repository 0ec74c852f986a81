#include "model/scaling/admission/queued.h"

#include <algorithm>

#include "model/pods.h"
#include "model/scaling/admission/offers.h"
#include "model/scaling/pricing/quote.h"

namespace goodput::model::scaling {
namespace {

/// Whether some tier would be full if every GPU that the pools can have read as these do.
bool couldFillATier(const Round& round, const Ledger& ledger, const Pod& pod) {
  std::map<const Tier*, double> wantedMBps;
  for (const PoolStock& pool : round.pools) {
    if (!ledger.suits(pool, pod)) continue;
    const int nodes = std::max(pool.limits().maxNodes, ledger.sizeOf(pool));
    const List<Tier> tiers = round.snapshot.fleet.tiersOf(pod, pool.tier);
    for (const auto& tier : tiers) {
      const throughput::Bandwidth& bandwidth = ledger.accountOf(tier).bandwidth;
      if (!bandwidth.ceilingMBps) continue;
      double& wanted = wantedMBps[tier.get()];
      wanted +=
          readersOf(round, pool, pod, nodes * pool.newNode->allocatable.gpus(), tiers, bandwidth)
              .wantedMBps;
      if (wanted > *bandwidth.ceilingMBps) return true;
    }
  }
  return false;
}

bool isWorthRunning(const Round& round, const Ledger& ledger, const Request& request) {
  const Pod& pod = *request.pods.front();
  const Ask ask{pod, gpusOf(request.pods), 0, request.wait.heldFor};
  return request.priority >=
             round.autoscaler.alwaysScaleFromPriority.value_or(std::numeric_limits<int>::max()) ||
         std::ranges::any_of(round.pools, [&](const PoolStock& pool) {
           return ledger.suits(pool, pod) && isOfFlavor(pool, request.flavor) &&
                  !quote(round, ledger, pool, ask).objection;
         });
}

}  // namespace

void honourBookings(const Round& round, Ledger& ledger, std::span<const Booking> bookings) {
  for (const auto& [pods, made, flavor] : bookings) {
    for (std::size_t i = 0; i < pods.size(); ++i) {
      const auto& pod = pods[i];
      const auto own =
          std::ranges::find_if(round.pools, [&, wanted = flavor](const PoolStock& each) {
            return ledger.suits(each, *pod) && isOfFlavor(each, wanted);
          });
      if (own == round.pools.end()) continue;
      const Search search{.pool = flavor && !flavor->pairs().empty() ? own->pool.get() : nullptr,
                          .coming = true};
      const Slot* slot = i < made ? nullptr : ledger.capacity.place(*pod, search);
      const PoolStock* pool = slot ? round.stockOf(slot->pool) : nullptr;
      ledger.book(round, pool ? *pool : *own, *pod, pod->requests.gpus());
    }
  }
}

bool settleWithoutQuota(const Round& round, Ledger& ledger, Outcome& outcome) {
  Request& request = outcome.request;
  if (!request.queued) return false;
  Quotas& quotas = ledger.quotas;
  const QueuedWorkload& workload = *request.queued;
  const auto pass = [&] {
    for (auto& pod : std::exchange(request.pods, {})) outcome.admitted.push_back({std::move(pod)});
    return true;
  };
  request.flavor = quotas.flavorOf(workload);
  request.unfit = std::ranges::any_of(workload.templates.sets, [&](const PodTemplates::Set& set) {
    return std::ranges::none_of(round.pools, [&](const PoolStock& pool) {
      return ledger.suits(pool, *set.pod) && isOfFlavor(pool, request.flavor);
    });
  });
  if (request.unfit) return pass();

  const Quotas::Fit fit = quotas.fitOf(workload);
  request.kueuePreempts = fit == Quotas::Fit::ByPreempting;
  if (fit != Quotas::Fit::No) return false;

  // What a job reads is not known before the first readings.
  const bool heavy =
      round.estimates.warmingUp() || couldFillATier(round, ledger, *request.pods.front());
  if (heavy || quotas.keepsPlaceAheadOf(workload)) {
    quotas.keepPlaceOf(workload);
    outcome.refusal = AwaitingQuota{std::string(quotas.queueOf(workload)), heavy};
    return true;
  }
  return isWorthRunning(round, ledger, request) && pass();
}

}  // namespace goodput::model::scaling
