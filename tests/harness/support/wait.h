#pragma once

#include <chrono>
#include <functional>

namespace goodput::test {

/// Long enough for a machine that is busy with other work. Only a failing test waits it out.
inline constexpr std::chrono::seconds kPatience{90};

/// Whether `condition` came true before the deadline.
[[nodiscard]] bool eventually(const std::function<bool()>& condition,
                              std::chrono::milliseconds deadline = kPatience);

/// Whether `condition` was true each time it was looked at during `period`.
[[nodiscard]] bool consistently(const std::function<bool()>& condition,
                                std::chrono::milliseconds period);

}  // namespace goodput::test
