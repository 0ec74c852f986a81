#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace goodput::json {

/// A place in a Document, valid while that lives. Reading what is absent, or of another type,
/// gives an empty answer, so a decoder can follow a path without checking each step.
class View {
 public:
  View() = default;

  View operator[](std::string_view key) const;
  /// False for what is absent or null.
  explicit operator bool() const { return present_; }

  std::string_view text(std::string_view fallback = {}) const;
  std::string string(std::string_view fallback = {}) const { return std::string(text(fallback)); }
  std::optional<double> number() const;
  int integer(int fallback = 0) const;
  bool flag(bool fallback = false) const;
  std::vector<View> items() const;
  std::vector<std::string> strings() const;
  std::vector<std::pair<std::string_view, View>> fields() const;
  /// This value as JSON text; "null" when absent.
  std::string dump() const;

 private:
  friend struct Element;
  // Holds simdjson's element, whose header takes seconds to compile.
  std::array<std::byte, 16> element_{};
  bool present_ = false;
};

struct ParseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Parsed JSON. Copies share one immutable tree, and the text need not outlive it.
class Document {
 public:
  Document() = default;
  /// Throws ParseError.
  explicit Document(std::string_view text);

  View root() const { return root_; }
  View operator[](std::string_view key) const { return root_[key]; }

 private:
  std::shared_ptr<const void> tree_;
  View root_;
};

}  // namespace goodput::json
