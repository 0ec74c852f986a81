#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Protobuf by field number, so that the tests do not take the project's .proto files on trust.
namespace goodput::test::wire {

std::string bytes(int field, std::string_view content);
std::string integer(int field, std::int64_t value);

/// Every occurrence of a field that holds text or a message.
std::vector<std::string> allOf(std::string_view message, int field);
/// Empty or zero when absent.
std::string bytesOf(std::string_view message, int field);
int integerOf(std::string_view message, int field);

}  // namespace goodput::test::wire
