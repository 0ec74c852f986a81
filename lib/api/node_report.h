#pragma once

#include <string>

#include "json/value.h"
#include "json/view.h"
#include "model/checks/diagnosis.h"
#include "model/economics/accounts.h"
#include "model/health/taint_record.h"

namespace goodput::api {

/// An empty NodeReport, which goes when its Node does.
Json newNodeReport(const model::Node& node);

/// A NodeReport's `status`. `record` and `account` may be null.
Json encodeNodeReport(const model::FleetNode& member, const model::Diagnosis& diagnosis,
                      const model::TaintRecord* record, const model::NodeAccount* account,
                      model::Time now);

/// What a new leader takes over from a report. Its findings are marked as remembered.
model::Diagnosis decodeDiagnosis(json::View status);
model::TaintRecord decodeTaintRecord(json::View status);

}  // namespace goodput::api
