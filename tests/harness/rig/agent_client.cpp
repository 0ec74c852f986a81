#include "rig/agent_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "support/paths.h"

namespace goodput::rig {

Series parseSeries(std::string_view page) {
  Series series;
  std::istringstream lines{std::string(page)};
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    std::ranges::replace(line, '"', '\'');
    const auto blank = line.rfind(' ');
    if (!series.emplace(line.substr(0, blank), std::stod(line.substr(blank))).second) {
      throw std::runtime_error("a series stands twice: " + line);
    }
  }
  return series;
}

Series AgentClient::awaitChange(const Series& page) {
  const auto url = fmt::format("{}/metrics?since={:.0f}&wait=300", url_, page.at(kVersion));
  return parseSeries(client_.send({.url = url, .timeout = test::kPatience}).body);
}

void AgentClient::awaitReady() {
  if (!test::eventually([&] { return get("/metrics").ok(); })) {
    throw std::runtime_error("no agent answers at " + url_);
  }
}

LocalAgent::LocalAgent(const test::Arguments& flags, const std::string& endpoint)
    : AgentClient(endpoint),
      process(test::joined({test::program("goodput-agent"), "--listen", endpoint}, flags)) {
  awaitReady();
}

}  // namespace goodput::rig
