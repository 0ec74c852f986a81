#pragma once

#include <optional>
#include <string>

#include "model/economics/usage.h"
#include "model/throughput/read_rates.h"

namespace goodput::model::placement {

/// What the node can read now, in MB/s: its tier's figure for a node, less what its faults take.
/// Absent where no tier gives that figure.
std::optional<double> deliverableMBps(const FleetNode& member, const Diagnosis& diagnosis);

/// What a GPU of this image is taken to read, given what the known images do: its own figure, else
/// the mean of its other versions, else the mean of all.
double appetiteOf(std::string_view image, const ByName<double>& known);

/// Learns from one interval what each image reads from a tier.
void learnReadRates(throughput::ReadRates& appetites, const Tier& tier, const Fleet& fleet,
                    const FleetDiagnosis& diagnosis, const Usage& usage, Time now);

}  // namespace goodput::model::placement
