#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "json/value.h"
#include "json/view.h"

/// Output for programs.
namespace goodput::cli {

/// As YAML where -o asks for that, and otherwise as JSON.
void printData(const Json& data, const Globals& globals);

/// Objects of the API as one List, the way kubectl prints them.
void printList(const std::vector<json::Document>& objects, const Globals& globals);

/// Bytes that are not UTF-8, as a label may hold, become U+FFFD.
std::string jsonText(const Json& data);

/// A CSV field that a spreadsheet takes as text, never as a formula.
std::string csvText(std::string_view text);

}  // namespace goodput::cli
