#include "wire.h"

namespace goodput::test::wire {
namespace {

constexpr int lengthDelimited = 2;

std::string varint(std::uint64_t value) {
  std::string text;
  for (; value >= 0x80; value >>= 7) text += static_cast<char>(value | 0x80);
  return text + static_cast<char>(value);
}

std::uint64_t takeVarint(std::string_view& text) {
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(text.at(0));
    text.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

struct Field {
  std::uint64_t number = 0;
  std::string content;
};

std::vector<Field> find(std::string_view message, int field) {
  std::vector<Field> found;
  while (!message.empty()) {
    const auto tag = takeVarint(message);
    const auto number = takeVarint(message);
    const auto content = message.substr(0, tag % 8 == lengthDelimited ? number : 0);
    message.remove_prefix(content.size());
    if (static_cast<int>(tag / 8) == field) found.push_back({number, std::string(content)});
  }
  return found;
}

}  // namespace

std::string bytes(int field, std::string_view content) {
  return varint(field * 8 + lengthDelimited) + varint(content.size()) + std::string(content);
}

std::string integer(int field, std::int64_t value) { return varint(field * 8) + varint(value); }

std::vector<std::string> allOf(std::string_view message, int field) {
  std::vector<std::string> contents;
  for (const Field& each : find(message, field)) contents.push_back(each.content);
  return contents;
}

std::string bytesOf(std::string_view message, int field) {
  const auto found = find(message, field);
  return found.empty() ? "" : found.back().content;
}

int integerOf(std::string_view message, int field) {
  const auto found = find(message, field);
  return found.empty() ? 0 : static_cast<int>(found.back().number);
}

}  // namespace goodput::test::wire
