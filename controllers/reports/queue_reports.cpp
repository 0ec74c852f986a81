#include "controllers/reports/queue_reports.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "controllers/clock.h"

namespace goodput::controllers {

QueueReports::QueueReports(const Context& context, const Results& results)
    : context_(context),
      results_(results),
      store_(context.client, api::queueReports),
      schedule_(context.interval),
      sweeps_({.name = "queue reports"}, [this](const auto&) { return sweep(); }),
      subscription_(
          results.scaling.subscribe([this] { sweeps_.addAfter("fleet", QueueSchedule::tick); })) {}

std::optional<model::Duration> QueueReports::sweep() {
  const auto plans = results_.scaling.get();
  if (!plans || !store_.stubs().synced() || store_.stubs().missing()) return QueueSchedule::tick;

  auto pages = api::queuePages(*plans);
  model::ByName<std::set<std::string>> stored;
  const auto stubs = store_.stubs().list();
  for (const auto& stub : *stubs) {
    stored[stub->meta.ns].insert(stub->meta.name);
    // Its holds may have ended, under this leader or an earlier one.
    pages.try_emplace(stub->meta.ns);
  }
  const bool paused = context_.caches.pause().has_value();
  model::ByName<QueueDigest> digests;
  for (const auto& [ns, own] : pages) {
    digests[ns] = digestOf(own, paused);
    digests[ns].complete = stored[ns].size() == own.size();
  }

  for (const std::string& ns : schedule_.take(digests, now())) {
    try {
      write(ns, pages.at(ns), paused, stored.at(ns));
    } catch (const kube::ApiError& error) {
      spdlog::warn("cannot write QueueReports namespace={} error=\"{}\"", ns, error.what());
      schedule_.noteFailure(ns);
    }
  }
  return digests.empty() ? std::nullopt : std::optional(QueueSchedule::tick);
}

void QueueReports::write(const std::string& ns, const std::vector<api::QueuePage>& pages,
                         bool paused, std::set<std::string> stored) {
  for (std::size_t page = 0; page < pages.size(); ++page) {
    store_.write(api::newQueueReport(ns, page), api::encodeQueueReport(pages[page], paused, now()));
    stored.erase(api::queueReportName(page));
  }
  for (const std::string& name : stored) store_.remove(ns, name);
}

}  // namespace goodput::controllers
