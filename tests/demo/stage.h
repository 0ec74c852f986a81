#pragma once

#include <functional>
#include <string_view>

#include "fleet/cluster.h"

namespace goodput::demo {

/// Thrown after Ctrl-C, so that everything is stopped and removed on the way out.
struct Interrupted {};
void catchInterrupts();
[[noreturn]] void waitForInterrupt();

void heading(std::string_view text);
void narrate(std::string_view text);
/// Prints a kubectl command as a person would type it, then its real output.
void show(const fleet::Cluster& cluster, const test::Arguments& arguments);
/// Throws, naming `what`, if it does not come about.
void await(std::string_view what, const std::function<bool()>& condition);

}  // namespace goodput::demo
