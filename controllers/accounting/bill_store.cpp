#include "controllers/accounting/bill_store.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "api/kinds.h"
#include "controllers/strict_status.h"
#include "model/economics/accounts.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;
using api::Period;

/// In order, and so oldest first.
std::set<std::string> costReportNames(kube::Client& client, const std::string& selector) {
  std::set<std::string> names;
  client.list(api::costReports.path(),
              [&](json::View each) { names.insert(each["metadata"]["name"].string()); },
              {.labels = selector});
  return names;
}

}  // namespace

std::optional<model::Time> BillStore::through(model::Time now) const {
  std::optional<model::Time> latest;
  client_.list(api::costReports.path(),
               [&](json::View each) {
                 const model::Time through = api::decodeThrough(each).value_or(model::Time());
                 latest = std::max(latest, model::unlessFuture(through, now));
               },
               {.labels = api::openLabel});
  return latest;
}

void BillStore::append(const model::CostReport& partOfDay) const {
  const model::Time from = partOfDay.from;
  Stored day = read(Period::Day, from).value_or(Stored{{from, from}});
  day.report.append(partOfDay);
  write(Period::Day, std::move(day));
}

void BillStore::closeDaysBefore(model::Time today) const {
  for (const std::string& name : costReportNames(client_, api::openLabel)) {
    const auto day = kube::parseTime(name + "T00:00:00Z");
    if (!day || day >= today) continue;
    bringMonthUpTo(*day);
    client_.patch(api::costReports.path({}, name), kube::PatchType::Merge,
                  {{"metadata", {{"labels", {{api::openLabel, nullptr}}}}}});
  }
  for (const std::string& name : costReportNames(client_, api::expiredBy(today))) {
    client_.remove(api::costReports.path({}, name));
  }
}

// It goes on from the month's own end, so a month that was deleted is made again from its days.
void BillStore::bringMonthUpTo(model::Time lastDay) const {
  std::optional<Stored> month = read(Period::Month, lastDay);
  const model::Time first =
      month ? model::dayAfter(month->report.through) : model::monthOf(lastDay);
  for (model::Time time = first; time <= lastDay; time += 24h) {
    const auto day = read(Period::Day, time);
    if (!day) continue;
    if (!month) month = Stored{{day->report.from, day->report.from}};
    month->report.append(day->report);
    month->report.condense();
  }
  if (month && first <= lastDay) write(Period::Month, std::move(*month));
}

std::optional<BillStore::Stored> BillStore::read(Period period, model::Time within) const {
  const std::string name = api::costReportName(period, within);
  const auto object = client_.find(api::costReports.path({}, name));
  if (!object) return std::nullopt;
  try {
    return Stored{api::decodeCostReport(object->root()),
                  (*object)["metadata"]["resourceVersion"].string()};
  } catch (const std::runtime_error& error) {
    // One that somebody has broken must not stop the bill, nor be lost to whoever can mend it.
    spdlog::error("a report is set aside as {}-damaged-* error=\"{}\"", name, error.what());
    Json copy = Json::parse(object->root().dump());
    copy["metadata"] = {{"generateName", name + "-damaged-"}};
    client_.create(api::costReports.path(), copy);
    client_.remove(api::costReports.path({}, name));
    return std::nullopt;
  }
}

void BillStore::write(Period period, Stored stored) const {
  const std::string name = api::costReportName(period, stored.report.from);
  Json object = api::encodeCostReport(period, std::move(stored.report));
  if (stored.version.empty()) {
    client_.create(strictly(api::costReports.path()), object);
  } else {
    // With the version that was read, a write fails if another came between.
    object["metadata"] = {{"resourceVersion", stored.version}};
    client_.patch(strictly(api::costReports.path({}, name)), kube::PatchType::Merge, object);
  }
}

}  // namespace goodput::controllers
