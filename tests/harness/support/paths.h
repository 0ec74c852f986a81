#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace goodput::test {

/// A file or folder of the checkout: `sourcePath("helm/goodput")`.
std::string sourcePath(std::string_view name);

/// One of the project's built programs: `program("goodput-operator")`.
std::string program(std::string_view name);

/// Where scripts/install keeps what it fetches.
std::filesystem::path cacheFolder();

/// Someone else's program, from PATH or else from where scripts/install puts it.
std::optional<std::string> findTool(std::string_view name);
/// The same, but throws if it is missing.
std::string tool(std::string_view name);

/// Public samples that are not ours to ship, kept beside the checkout in ../shared/data.
std::optional<std::filesystem::path> sharedData(std::string_view name = {});

}  // namespace goodput::test

/// Skips the running GoogleTest test where sharedData() is absent.
#define SKIP_WITHOUT_SHARED_DATA() \
  if (!::goodput::test::sharedData()) GTEST_SKIP() << "needs the samples in ../shared/data"
