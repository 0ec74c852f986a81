#pragma once

#include <cstddef>
#include <string>
#include <string_view>

/// Text for people, on standard output. Whatever is passed in stays text: a name cannot move the
/// cursor or break a line.
namespace goodput::cli {

inline constexpr std::size_t screenColumns = 100;

enum class Tone { Plain, Strong, Faint, Good, Warning, Bad };

/// With its control characters made spaces.
std::string printable(std::string_view text);
/// Coloured only where standard output is a terminal and NO_COLOR is not set.
std::string painted(std::string_view text, Tone tone);
std::size_t columnsOf(std::string_view text);
/// Ends in an ellipsis if it had to be cut.
std::string clipped(std::string_view text, std::size_t columns);
/// Cut in the middle instead: names often differ only at their ends.
std::string abridged(std::string_view text, std::size_t columns);

void print(std::string_view raw);
/// After a blank line, unless it is the first thing printed.
void printHeading(std::string_view text);
/// Wraps `text` at the screen's edge, hanging under itself after `label`.
void printWrapped(std::string_view label, std::string_view text, Tone labelTone = Tone::Faint);
inline void printParagraph(std::string_view text) { printWrapped("", text); }
/// An indented label and its value, in line with the other fields. Nothing if the value is empty.
void printField(std::string_view label, std::string_view value);

/// One line on standard error. It does not throw if that is closed.
void warn(std::string_view message);

}  // namespace goodput::cli
