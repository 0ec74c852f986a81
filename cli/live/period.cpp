#include "cli/live/period.h"

#include <fmt/core.h>

#include "api/cost_report.h"
#include "kube/time.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;

void takeMonth(std::optional<model::Time>& month, const std::string& text) {
  month = kube::parseTime(text + "-01T00:00:00Z");
  if (!month) throw UsageError(fmt::format("\"{}\" is not a month like 2026-12", text));
}

void takeGroup(std::string& by, const std::string& text) {
  if (text.starts_with(byLabel) && text.size() > byLabel.size()) {
    by = text;
  } else {
    intoOneOf(by, {"pool", "namespace", "workload", "cause", "queue", "action", "label:KEY"})(text);
  }
}

}  // namespace

std::vector<Flag> PeriodRequest::flags() {
  return {{"--by", "GROUP",
           "pool, namespace, workload, cause, queue, label:KEY, or action for what Goodput saved",
           [this](const std::string& text) { takeGroup(by, text); }},
          {"--month", "YYYY-MM", "The bill of that month, in UTC",
           [this](const std::string& text) { takeMonth(month, text); }},
          {"--idle", "WHERE", "apart (the default), or shared among the users of each pool",
           intoOneOf(idle, {"apart", "shared"})}};
}

bool PeriodRequest::needsStoredBill() const {
  return since || month || !idle.empty() || by == "queue" || by == "action" ||
         by.starts_with(byLabel);
}

PeriodBill readBill(Session& session, const PeriodRequest& request, const std::string& ns) {
  if (request.since && request.month) throw UsageError("give --since or --month, not both");
  if (request.since > model::daysKept) {
    throw UsageError(fmt::format("--since: days are kept for {}d; use --month for what is older",
                                 model::daysKept.count()));
  }
  session.expectDefined(api::costReports);
  const model::Time now = session.client().serverTime().value_or(kube::wallClock());
  PeriodBill bill(request.by, ns, request.idle == "shared");
  const auto read = [&](api::Period period, model::Time time) {
    const auto object = session.find(api::costReports, api::costReportName(period, time));
    if (object) bill.add(api::decodeCostReport(object->root()));
  };

  model::Time day = request.since ? model::dayOf(now - *request.since)
                                  : request.month.value_or(model::monthOf(now));
  const model::Time end = request.since ? now : std::min(now, model::monthOf(day, 1) - 1ms);
  if (!request.since) read(api::Period::Month, day);
  if (const auto span = bill.span()) day = model::dayAfter(span->to);
  for (; day <= end; day += 24h) read(api::Period::Day, day);
  return bill;
}

}  // namespace goodput::cli
