#pragma once

#include <string_view>

namespace goodput::model {

/// The `action` of an autoscaler's decision. Lightest first.
enum class Verb { None, Admit, ScaleDown, Hold, Replace, ScaleUp };

constexpr std::string_view nameOf(Verb verb) {
  switch (verb) {
    case Verb::None: break;
    case Verb::Admit: return "Admit";
    case Verb::ScaleDown: return "ScaleDown";
    case Verb::Hold: return "Hold";
    case Verb::Replace: return "Replace";
    case Verb::ScaleUp: return "ScaleUp";
  }
  return "None";
}

}  // namespace goodput::model
