#include "model/health/severity.h"

#include "model/checks/table.h"

namespace goodput::model {

Severity severityOf(const Finding& finding, const Policy& policy, bool widespread) {
  return {.effect = effectiveRuleOf(&policy, finding.check).effect,
          .credible = !widespread,
          .rank = -severityRank(finding.check),
          .failed = finding.state != State::Faulty || finding.reason == checkReasons::failed};
}

}  // namespace goodput::model
