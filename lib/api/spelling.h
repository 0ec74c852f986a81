#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "model/checks/finding.h"
#include "model/economics/cost_report.h"
#include "model/economics/gpu_load.h"
#include "model/health/taint_record.h"
#include "model/policy.h"

namespace goodput::api {

/// How the API spells an enum's values, in the order of their declaration.
template <typename Enum>
inline constexpr std::array<std::string_view, 0> spellings;

template <typename... Words>
constexpr auto words(Words... each) {
  return std::array{std::string_view(each)...};
}

template <>
inline constexpr auto spellings<model::Mode> = words("Observe", "Enforce");
template <>
inline constexpr auto spellings<model::Effect> =
    words("None", "PreferNoSchedule", "NoSchedule", "NoExecute");
template <>
inline constexpr auto spellings<model::Evacuation> = words("Never", "WhenCheaper", "Always");
template <>
inline constexpr auto spellings<model::PriceSource> = words("OpenCost", "Karpenter");
template <>
inline constexpr auto spellings<model::State> = words("Healthy", "Unknown", "Faulty");
template <>
inline constexpr auto spellings<model::Scope> = words("Node", "Shared", "Workload");
template <>
inline constexpr auto spellings<model::Basis> = words("Utilization", "Power", "Progress");
template <>
inline constexpr auto spellings<model::TaintRecord::Standing> =
    words("Clear", "Tainted", "WouldTaint", "HeldByBudget", "Exempt");
template <>
inline constexpr auto spellings<model::Requirement::Operator> =
    words("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt");

template <>
inline constexpr auto spellings<model::Saving::Action> =
    words("Taint", "Hold", "ScaleDown", "Storage");

template <typename Enum>
std::string_view spell(Enum value) {
  return spellings<Enum>.at(static_cast<std::size_t>(value));
}

template <typename Enum>
std::optional<Enum> parseEnum(std::string_view word) {
  const auto found = std::ranges::find(spellings<Enum>, word);
  if (found == spellings<Enum>.end()) return std::nullopt;
  return static_cast<Enum>(found - spellings<Enum>.begin());
}

}  // namespace goodput::api
