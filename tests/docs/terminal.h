#pragma once

#include <string>

namespace goodput::docs {

/// An SVG picture of a terminal window that shows `screen`, in the colours of its ANSI codes.
std::string drawTerminal(const std::string& title, const std::string& screen);

}  // namespace goodput::docs
