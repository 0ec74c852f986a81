#include "model/scaling/admission/reservation.h"

#include <algorithm>
#include <tuple>

#include "model/pods.h"

namespace goodput::model::scaling {
namespace {

/// A pod that has reached its time limit gets Kubernetes' default grace period to stop.
constexpr Duration stoppingTime = 30s;
/// Each try looks at every node of the pool.
constexpr int mostTried = 50;

/// A node as it will be once its jobs have ended.
struct Vacancy {
  Slot* slot;
  Slot emptied;
  /// When the last of those jobs that have a time limit ends, and whether they all have one.
  Time limitsEnd;
  bool bounded = true;
  int jobs = 0;
};

Vacancy vacancyOf(Slot& slot, const Pod& waiting, const Round& round) {
  Vacancy vacancy{&slot, Slot::empty(*slot.node, slot.pool)};
  for (const Pod* pod : slot.pods) {
    const auto end = latestEnd(*pod, round.snapshot, round.now);
    const bool isJob = pod->requests.gpus() > 0 && !isDaemon(*pod) && (end || !isServing(*pod));
    const bool isFellow = waiting.gang && pod->gang && jobKey(*pod) == jobKey(waiting);
    vacancy.jobs += isJob && !isFellow ? 1 : 0;
    if (!isJob || isFellow) {
      vacancy.emptied.add(*pod);
    } else if (end && round.now < *end + stoppingTime) {
      vacancy.limitsEnd = std::max(vacancy.limitsEnd, *end);
    } else {
      vacancy.bounded = false;
    }
  }
  return vacancy;
}

/// Soonest free first. Where jobs have no limit, that is likely the node with the fewest, and of
/// those the fullest idles least meanwhile.
std::vector<Vacancy> vacanciesOf(const Round& round, Ledger& ledger, const PoolStock& pool,
                                 const Pod& waiting) {
  std::vector<Vacancy> vacancies;
  for (const FleetNode* member : pool.nodes) {
    Slot* slot = ledger.capacity.slotOf(*member);
    if (slot && !slot->closed) vacancies.push_back(vacancyOf(*slot, waiting, round));
  }
  std::ranges::stable_sort(vacancies, {}, [](const Vacancy& each) {
    return std::tuple(each.bounded ? each.limitsEnd : Time::max(), each.jobs, each.slot->gpus);
  });
  return vacancies;
}

/// Moves the pods that fit onto the slot. Returns whether any did.
bool fill(Slot& slot, List<Pod>& pods, const Snapshot& snapshot) {
  return std::erase_if(pods, [&](const Shared<Pod>& pod) {
           if (!hasRoomFor(*pod, slot) || !mayRunOn(*pod, *slot.node, snapshot)) return false;
           slot.add(*pod);
           return true;
         }) > 0;
}

}  // namespace

Duration patienceOf(const Autoscaler& autoscaler) {
  return std::min<Duration>(30min, autoscaler.maxHold);
}

std::optional<Reservation> reserve(const Round& round, Ledger& ledger, const PoolStock& pool,
                                   const List<Pod>& pods, int newNodes) {
  PoolAccount& account = ledger.accountOf(pool);
  if (!account.reserved.empty() || ++account.reservationsTried > mostTried) return std::nullopt;

  List<Pod> left = pods;
  Reservation reservation{.pool = &pool};
  for (; reservation.newNodes < newNodes; ++reservation.newNodes) {
    Slot blank = account.blank;
    if (!fill(blank, left, round.snapshot)) break;
  }
  std::vector<Slot*> slots;
  Time limitsEnd;
  bool bounded = true;
  for (Vacancy& vacancy : vacanciesOf(round, ledger, pool, *pods.front())) {
    if (left.empty()) break;
    if (!fill(vacancy.emptied, left, round.snapshot)) continue;
    slots.push_back(vacancy.slot);
    limitsEnd = std::max(limitsEnd, vacancy.limitsEnd);
    bounded &= vacancy.bounded;
  }
  if (!left.empty() || slots.empty()) return std::nullopt;

  for (Slot* slot : slots) slot->reservedFrom = limitsEnd;
  account.reserved.assign(slots.begin(), slots.end());
  account.heldBack += reservation.newNodes;
  reservation.nodes = static_cast<int>(slots.size());
  if (bounded && limitsEnd > Time{}) reservation.freeBy = limitsEnd + stoppingTime;
  return reservation;
}

}  // namespace goodput::model::scaling
