#pragma once

#include <gmock/gmock.h>

#include <iostream>

#include "fleet/cluster.h"

namespace goodput::fleet {

/// A test that is a Cluster, and describes it on failure.
class ClusterTest : public ::testing::Test, public Cluster {
 protected:
  using Cluster::Cluster;

  void TearDown() override {
    if (HasFailure()) std::cout << describe();
  }
};

/// The first value that matches, or the last one read.
template <typename Read, typename Matcher>
auto awaited(const Read& read, const Matcher& matcher) {
  auto value = read();
  (void)test::eventually([&] { return ::testing::Value(value = read(), matcher); });
  return value;
}

}  // namespace goodput::fleet

/// Evaluates `expression` until it matches. It must give a value that owns its data.
#define ASSERT_EVENTUALLY(expression, ...) \
  ASSERT_THAT(::goodput::fleet::awaited([&] { return expression; }, __VA_ARGS__), __VA_ARGS__)
