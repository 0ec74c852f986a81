#include "controllers/scaling/announcer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/kinds.h"
#include "api/workload.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;
using namespace model::scaling;
using kube::EventType;
using model::Verb;

/// The API server keeps an Event for an hour.
constexpr model::Duration repeatAfter = 45min;
/// The recorder's queue is shared and short. The rest follow with the next plans.
constexpr int maxAtOnce = 200;

/// A workload is told again when it gets or loses a time, and of each of its last steps to the
/// front.
std::string promiseOf(const Decision& decision) {
  constexpr int nearTheFront = 5;
  return fmt::format("{} {}", std::min(decision.position.value_or(0), nearTheFront),
                     decision.startsBy.has_value());
}

}  // namespace

void Announcer::announce(const FleetPlan& plan, model::Time now) {
  now_ = now;
  sent_ = 0;
  before_ = std::exchange(standing_, {});
  for (const Plan& each : plan.plans) announce(each);
  for (const TierPlan& each : plan.tiers) announce(each);
  for (const auto& [pods, reason, message] : plan.evacuations) {
    for (const auto& pod : pods) {
      say({api::pods.referTo(pod->meta), EventType::Warning, std::string(reason), message});
    }
  }
}

void Announcer::announce(const Plan& plan) {
  const auto autoscaler = api::autoscalers.referTo(plan.autoscaler->meta);
  for (const Warning& warning : plan.warnings) {
    const bool faulty = warning.kind == Warning::Kind::NewNodesFaulty;
    say({autoscaler, EventType::Warning, faulty ? "NewNodesFaulty" : warning.reason,
         warning.message});
  }
  for (const Decision& decision : plan.decisions) {
    const std::string reason(decision.reason);
    const bool hasOwner = decision.workload && decision.workload->kind != "Pod";
    if (decision.position && hasOwner) {
      say({api::referTo(*decision.workload), EventType::Warning, reason, decision.message},
          promiseOf(decision));
    }
    for (const auto& pod : decision.pods) {
      say({api::pods.referTo(pod->meta), EventType::Warning, reason, decision.message},
          hasOwner ? "" : promiseOf(decision));
    }
    if (decision.alarming) {
      say({autoscaler, EventType::Warning, reason, decision.message}, decision.pool);
    }
    if (decision.action <= Verb::Admit || decision.followUp) continue;
    const auto& workload = decision.workload;
    const std::string subject =
        workload ? fmt::format("{} {}/{}: ", workload->kind, workload->ns, workload->name) : "";
    say({autoscaler, decision.action == Verb::Hold ? EventType::Warning : EventType::Normal,
         std::string(nameOf(decision.action)), subject + decision.message},
        subject + decision.node + decision.pool + reason);
  }
}

void Announcer::announce(const TierPlan& plan) {
  if (!plan.scaling) return;
  const auto tier = api::tiers.referTo(plan.tier->meta);
  if (const auto& trouble = plan.scaling->trouble) {
    say({tier, EventType::Warning, trouble->reason, trouble->message});
  }
  const TierDecision& decision = plan.scaling->decision;
  if (decision.action == Verb::None || decision.followUp) return;
  say({tier, decision.action == Verb::Hold ? EventType::Warning : EventType::Normal,
       std::string(nameOf(decision.action)), decision.message},
      std::string(decision.reason));
}

void Announcer::say(kube::Event event, const std::string& topic) {
  const std::string key = fmt::format("{} {}/{} {} {} {}", event.object.kind, event.object.ns,
                                      event.object.name, event.object.uid, event.reason, topic);
  const auto last = before_.find(key);
  if (last != before_.end() && now_ < last->second + repeatAfter) {
    standing_.insert(*last);
  } else if (sent_++ < maxAtOnce) {
    standing_[key] = now_;
    events_.record(std::move(event));
  }
}

}  // namespace goodput::controllers
