#pragma once

#include <string_view>

namespace goodput::cli {

/// What the owner of a workload can change, for a decision's reason. Empty where it does not wait
/// for that reason. The decision's own message says what an administrator can.
std::string_view adviceFor(std::string_view reason);

}  // namespace goodput::cli
