#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace goodput::agent {

/// A State is a gauge whose every change is news that a waiting request should hear at once.
enum class Kind { Counter, Gauge, State };

struct Metric {
  std::string_view name;
  Kind kind;
  std::string_view help;
};

struct Label {
  std::string_view name;
  std::string_view value;
};
using Labels = std::initializer_list<Label>;

/// What one source has read, on its way to Prometheus's text format.
class Page {
 public:
  /// In any order. An absent value adds nothing: absent is not zero.
  void add(const Metric& metric, Labels labels, std::optional<double> value);
  /// For hardware state that no State metric holds by itself.
  void noteState(std::string_view state) { state_ += state; }
  /// Marks the reading as incomplete. What was added, and what still is, stays.
  void fail(std::string problem) { problem_ = std::move(problem); }

  bool empty() const { return families_.empty(); }
  std::string text() const;
  /// Equal for two readings of unchanged hardware.
  std::string state() const { return state_ + (problem_.empty() ? "" : "incomplete"); }
  const std::string& problem() const { return problem_; }

 private:
  struct Family {
    std::string name;
    std::string text;
  };

  std::string& textOf(const Metric& metric);

  std::vector<Family> families_;
  std::string state_;
  std::string problem_;
};

}  // namespace goodput::agent
