#pragma once

#include <string>

#include "json/value.h"
#include "json/view.h"
#include "model/economics/accounts.h"

namespace goodput::api {

/// Such as "job-train-5f2c1". The suffix keeps two runs under one name apart.
std::string workloadReportName(const model::Workload& workload);

/// An empty WorkloadReport. It has no owner, as it outlives the workload.
Json newWorkloadReport(const model::Workload& workload);

/// A WorkloadReport's `status`.
Json encodeWorkloadReport(const model::Workload& workload, const model::WorkloadAccount& account,
                          model::Time now);

/// The workload that a whole WorkloadReport describes.
model::Workload decodeReportedWorkload(json::View report);
model::ByName<double> decodePowerLevels(json::View report);

}  // namespace goodput::api
