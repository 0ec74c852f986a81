#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "cli/output/screen.h"
#include "json/view.h"
#include "support/paths.h"
#include "support/process.h"

namespace goodput::cli {

/// Runs the plugin. Its default kubeconfig names no cluster.
inline test::Result plugin(const test::Arguments& arguments, std::string_view input = {}) {
  static const test::TempDir home{{"config", "apiVersion: v1\nkind: Config\n"}};
  return test::run(test::joined({test::program("kubectl-goodput")}, arguments), input,
                   {{"KUBECONFIG", home / "config"}});
}

/// With each run of white space as one space, so that a test does not depend on where lines wrap.
inline std::string squeezed(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) line += word + ' ';
  return line;
}

/// The text of a run that must succeed, fit the screen and hold no colour.
inline std::string screenOf(const test::Result& result) {
  std::istringstream lines(result.checked());
  for (std::string line; std::getline(lines, line);) {
    EXPECT_LE(columnsOf(line), 100) << line;
    EXPECT_EQ(line.find('\x1b'), std::string::npos) << line;
  }
  return squeezed(result.out);
}

template <typename... Phrases>
auto says(Phrases... phrases) {
  return ::testing::AllOf(::testing::HasSubstr(phrases)...);
}

inline void expectRefusal(const test::Result& result, int exitCode, const std::string& phrase) {
  EXPECT_EQ(result.exitCode, exitCode) << phrase;
  EXPECT_THAT(result.err, says(phrase));
  EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
  EXPECT_EQ(result.out, "");
}

/// The page as headless Chromium has parsed it. The browser can resolve no name.
inline std::string inBrowser(const std::string& path) {
  const test::TempDir profile;
  // Its sandbox refuses to start as root.
  const char* sandbox = geteuid() == 0 ? "--no-sandbox" : "--enable-sandbox";
  return test::run({"chromium", "--headless", sandbox, "--disable-gpu", "--disable-quic",
                    "--no-first-run", "--disable-component-update", "--disable-sync",
                    "--disable-dev-shm-usage", "--disable-background-networking",
                    "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--user-data-dir=" + profile / "data", "--dump-dom", "file://" + path})
      .checked();
}

}  // namespace goodput::cli
