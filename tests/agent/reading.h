#pragma once

#include <gmock/gmock.h>

#include "agent/files.h"
#include "agent/page.h"
#include "rig/agent_client.h"
#include "support/paths.h"

namespace goodput::agent {

using rig::Series;

inline Series seriesOf(const Page& page) { return rig::parseSeries(page.text()); }

inline Host hostIn(const test::TempDir& tree) {
  return {.proc = tree / "proc", .sys = tree / "sys", .dev = tree / "dev"};
}

template <typename Reader>
Page pageOf(Reader reader, const Host& host) {
  Page page;
  reader(host, page);
  return page;
}

/// The series of a reading that must have been complete.
template <typename Reader>
Series read(Reader reader, const Host& host) {
  const auto page = pageOf(reader, host);
  EXPECT_EQ(page.problem(), "");
  return seriesOf(page);
}

inline void link(const test::TempDir& tree, const char* name, const std::filesystem::path& target) {
  std::filesystem::create_directories((tree.path() / name).parent_path());
  std::filesystem::create_symlink(target, tree / name);
}

inline std::filesystem::path sample(const std::string& name) {
  return *test::sharedData() / "telemetry" / name;
}

/// What node_exporter made of the samples in a folder.
inline Series publishedIn(const std::string& folder) {
  Series series;
  for (const auto& name : entries(sample(folder))) {
    if (name.ends_with(".prom")) series.merge(rig::parseSeries(contents(sample(folder) / name)));
  }
  return series;
}

/// The series whose text holds `part`.
inline Series only(Series series, std::string_view part) {
  std::erase_if(series, [&](const auto& one) { return one.first.find(part) == std::string::npos; });
  return series;
}

inline auto has(const Series& expected) { return testing::IsSupersetOf(expected); }

}  // namespace goodput::agent
