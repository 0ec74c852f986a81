#include "model/scaling/decision.h"

#include <fmt/chrono.h>

namespace goodput::model::scaling {

std::string_view nameOf(Action action) {
  switch (action) {
    case Action::None: break;
    case Action::Admit: return "Admit";
    case Action::ScaleDown: return "ScaleDown";
    case Action::Hold: return "Hold";
    case Action::Replace: return "Replace";
    case Action::ScaleUp: return "ScaleUp";
  }
  return "None";
}

std::string clockTime(Time time) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

}  // namespace goodput::model::scaling
