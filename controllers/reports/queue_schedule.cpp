#include "controllers/reports/queue_schedule.h"

#include <algorithm>

#include "controllers/reports/schedule.h"

namespace goodput::controllers {

QueueDigest digestOf(const std::vector<api::QueuePage>& pages, bool paused) {
  QueueDigest digest{.pages = static_cast<int>(pages.size())};
  for (const api::QueuePage& page : pages) {
    for (const auto& [plan, decision] : page) {
      const model::Workload& workload = *decision->workload;
      std::size_t reason = 0;
      mix(reason, workload.kind, workload.name, workload.uid, decision->reason, decision->queue,
          plan->state.enforcing, paused);
      // A sum, since a change of order is only a detail.
      digest.reasons += reason;
      // A message has live figures and so always differs. It waits for the next refresh.
      mix(digest.details, reason, decision->position);
    }
  }
  return digest;
}

std::vector<std::string> QueueSchedule::take(const model::ByName<QueueDigest>& digests,
                                             model::Time now) {
  std::erase_if(written_, [&](const auto& each) { return !digests.contains(each.first); });
  std::vector<std::string> namespaces;
  for (const auto& [ns, digest] : digests) namespaces.push_back(ns);
  std::ranges::stable_sort(namespaces, {}, [&](const std::string& ns) {
    const Written* last = model::lookUp(written_, ns);
    return last ? last->at : model::Time{};
  });

  std::vector<std::string> due;
  int forReasons = pagesForReasons;
  int forDetails = pagesForDetails;
  for (const std::string& ns : namespaces) {
    const QueueDigest& digest = digests.at(ns);
    const Written* last = model::lookUp(written_, ns);
    const bool urgent = !last || last->digest.reasons != digest.reasons;
    if (last) {
      const bool differs =
          last->failed || !digest.complete || last->digest.details != digest.details;
      const model::Duration rest = urgent ? tick : differs ? interval_ : api::queueReportRefresh;
      // A namespace is written whole, so a long queue rests longer. A clock may be set back.
      if (std::chrono::abs(now - last->at) < std::max(rest, tick * digest.pages)) continue;
    }
    int& budget = urgent ? forReasons : forDetails;
    if (budget <= 0) continue;
    budget -= std::max(digest.pages, 1);
    written_[ns] = {digest, now};
    due.push_back(ns);
  }
  return due;
}

}  // namespace goodput::controllers
