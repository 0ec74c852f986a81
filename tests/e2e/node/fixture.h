#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bed.h"
#include "kube/client.h"

namespace goodput::node {

/// A Job of one pod that runs guest/trainer.cpp on the node's GPU.
struct Training {
  std::string name = "train";
  /// A folder of the node.
  std::string data = "/mnt/drive";
  /// Takes the place of that folder.
  std::string claim;
  /// `queued` or `buffered`.
  std::string reader = "queued";
  /// Each step reads 256 KiB.
  double stepSeconds = 0.2;
  /// Whether annotations point Goodput at its counter, and give the rate at full speed.
  bool declaresProgress = true;
};

/// A trainer's own account of itself, since it started.
struct Timing {
  double steps = 0;
  double waitedSeconds = 0;
  double elapsedSeconds = 0;

  /// The share of the time since `earlier` in which it had a batch to work on.
  double fedShareSince(const Timing& earlier) const {
    return 1 - (waitedSeconds - earlier.waitedSeconds) / (elapsedSeconds - earlier.elapsedSeconds);
  }
};

/// A test on the Bed. One boot serves all of a process's tests: each starts with no workload, none
/// of our resources and sound hardware, and with whatever release the last one left installed.
class NodeTest : public testing::Test {
 protected:
  static constexpr auto kNamespace = "goodput-system";
  /// The rights over nodes and pods, the webhook, the expander, and a sample every 2 s.
  static constexpr auto kEnforcing = R"(
interval: 2s
replicas: 1
permissions: {taint: true, scale: true, evict: true}
admission: {enabled: true}
expander: {enabled: true}
)";

  void SetUp() override;
  void TearDown() override;

  static Bed& bed();
  static rig::Machine& machine() { return bed().machine(); }

  /// `helm upgrade --install`. Returns once that release's pods, and no others, are ready.
  static void install(std::string_view values = kEnforcing,
                      const Release& release = Release::present());
  static void uninstall();
  /// These throw if the command fails.
  static std::string kubectl(const test::Arguments& arguments);
  static std::string goodput(const test::Arguments& arguments);
  static void apply(std::string_view manifests);

  /// The pool `h100`, at 100 an hour so that its costs read as percentages.
  static void applyPool(std::string_view moreSpec = {});
  /// An enforcing policy with these rules.
  static void applyPolicy(std::string_view rules = "[]");
  static void submit(const Training& training);
  /// Submits it, and returns once it takes steps.
  static void start(const Training& training);
  static Timing timing(const std::string& job = "train");

  /// These give an empty document for what does not exist.
  static json::Document node();
  static json::Document podOf(const std::string& job);
  /// One of ours: `resource("gpupools", "h100")`.
  static json::Document resource(const std::string& plural, const std::string& name);
  /// Our taint on the node, as VALUE:EFFECT; empty without it.
  static std::string taint();
  /// "STATE/REASON: EVIDENCE" by check, from the node's report.
  static std::map<std::string, std::string> findings();
  static std::string finding(const std::string& check) { return findings()[check]; }
  /// What the node loses an hour, by cause.
  static std::map<std::string, double> badput();
};

/// An emulated processor on a busy host is slow. Only a failing test waits this out.
inline constexpr std::chrono::minutes kPatience{5};

/// The first value that matches, or the last one read.
template <typename Read, typename Matcher>
auto awaited(const Read& read, const Matcher& matcher) {
  auto value = read();
  (void)test::eventually([&] { return testing::Value(value = read(), matcher); }, kPatience);
  return value;
}

}  // namespace goodput::node

/// Evaluates `expression` until it matches. It must give a value that owns its data.
#define ASSERT_EVENTUALLY(expression, ...) \
  ASSERT_THAT(::goodput::node::awaited([&] { return expression; }, __VA_ARGS__), __VA_ARGS__)
