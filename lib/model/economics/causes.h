#pragma once

#include "model/economics/usage.h"

namespace goodput::model {

/// Gives each pod the root cause among those that touch it: its node's own, or else its gang's.
void assignCauses(Usage& usage, const Fleet& fleet, const FleetDiagnosis& diagnosis,
                  const ByName<PodSample>& podSamples);

/// Charges a stall that no other cause explains to `GpuStalled`, with the gang that waits for it.
void assignStalls(Usage& usage);

}  // namespace goodput::model
