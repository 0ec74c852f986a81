#pragma once

#include <sys/types.h>

#include <chrono>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "support/files.h"
#include "support/wait.h"

namespace goodput::test {

using Arguments = std::vector<std::string>;
/// Variables set on top of this process's own.
using Environment = std::map<std::string, std::string>;

struct ProcessOptions {
  Environment environment;
  std::string input;
  /// Where both output streams are appended. If empty, they are kept apart in private files.
  std::string logFile;
};

/// A child process that outlives neither this object nor this process. `argv[0]` is a path, or a
/// name for tool() to find.
class Process {
 public:
  explicit Process(Arguments argv, const ProcessOptions& options = {});
  /// Kills it.
  ~Process();

  pid_t pid() const { return pid_; }
  bool running() const { return !wait(std::chrono::milliseconds(0)); }
  void signal(int number) const;
  /// Its exit code, or 128 plus the signal that ended it; absent if it is still running.
  std::optional<int> wait(std::chrono::milliseconds deadline = kPatience) const;
  /// Sends SIGTERM and waits.
  std::optional<int> stop() const;

  std::string out() const { return readFile(outFile_); }
  std::string err() const { return readFile(errFile_); }
  /// All that it has printed so far.
  std::string log() const { return outFile_ == errFile_ ? out() : out() + err(); }

 private:
  TempDir files_;
  std::string outFile_;
  std::string errFile_;
  pid_t pid_ = -1;
  std::shared_future<int> exitCode_;
  std::thread parent_;
};

struct Result {
  int exitCode = 0;
  std::string out;
  std::string err;

  bool ok() const { return exitCode == 0; }
  /// The output of a run that had to succeed; otherwise throws, quoting the error output.
  std::string checked() const;
};

/// Runs a program to its end. Throws if that takes longer than five minutes.
Result run(Arguments argv, std::string_view input = {}, const Environment& environment = {});

/// `first` followed by `more`.
Arguments joined(Arguments first, const Arguments& more);

}  // namespace goodput::test
