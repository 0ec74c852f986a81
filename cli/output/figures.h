#pragma once

#include <optional>
#include <string>

#include "model/time.h"

/// Figures as people read them. Each is empty where the figure is absent.
namespace goodput::cli {

/// "1,228.80".
std::string money(std::optional<double> amount);
/// "1,229", or "0.4" where that would lose it.
std::string quantity(std::optional<double> amount);
/// "40%".
std::string percent(std::optional<double> fraction);
/// "2h07m", "3d4h".
std::string span(model::Duration length);
/// "5m ago", "in 2h07m".
std::string relative(std::optional<model::Time> time, model::Time now);
/// "2026-01-02 15:04", in UTC.
std::string minuteOf(model::Time time);

}  // namespace goodput::cli
