#include "controllers/accounting/bill_store.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "api/kinds.h"
#include "controllers/strict_status.h"
#include "model/economics/accounts.h"

namespace goodput::controllers {
namespace {

/// In order, and so oldest first.
std::set<std::string> namesOf(kube::Client& client, const std::string& selector) {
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

void BillStore::append(api::Period period, const model::CostReport& more) const {
  const std::string path = api::costReports.path({}, api::costReportName(period, more.from));
  const auto stored = client_.find(path);
  model::CostReport report =
      stored ? api::decodeCostReport(stored->root()) : model::CostReport{more.from, more.from};
  report.append(more);
  report.condense();
  Json object = api::encodeCostReport(period, report);
  if (!stored) return void(client_.create(strictly(api::costReports.path()), object));
  // With the version that was read, a write fails if another came between.
  object["metadata"] = {{"resourceVersion", (*stored)["metadata"]["resourceVersion"].string()}};
  client_.patch(strictly(path), kube::PatchType::Merge, object);
}

void BillStore::closeDaysBefore(model::Time today) const {
  for (const std::string& name : namesOf(client_, api::openLabel)) {
    if (name >= api::costReportName(api::Period::Day, today)) break;
    const std::string path = api::costReports.path({}, name);
    append(api::Period::Month, api::decodeCostReport(client_.get(path).root()));
    client_.patch(path, kube::PatchType::Merge,
                  {{"metadata", {{"labels", {{api::openLabel, nullptr}}}}}});
  }
  for (const std::string& name : namesOf(client_, api::expiredBy(today))) {
    client_.remove(api::costReports.path({}, name));
  }
}

}  // namespace goodput::controllers
