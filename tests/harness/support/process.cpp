#include "support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "support/paths.h"

namespace goodput::test {
namespace {

Arguments environmentWith(const Environment& changes) {
  Arguments entries;
  for (char** entry = environ; *entry; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointersTo(Arguments& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

struct Launch {
  Arguments argv;
  Arguments environment;
  std::string inFile;
  std::string outFile;
  std::string errFile;
};

pid_t spawn(Launch launch) {
  const auto argv = pointersTo(launch.argv);
  const auto environment = pointersTo(launch.environment);
  const pid_t parent = getpid();
  if (const pid_t child = fork(); child != 0) return child;

  // Other threads may have held locks at the fork, so nothing from here on allocates.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  // Ctrl-C is for the parent, which stops its children in order.
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  dup2(open(launch.inFile.c_str(), O_RDONLY), STDIN_FILENO);
  dup2(open(launch.outFile.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
  dup2(open(launch.errFile.c_str(), O_WRONLY | O_APPEND), STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  execve(argv[0], argv.data(), environment.data());
  _exit(127);
}

// Leaves the child unreaped, so that its id cannot pass to a stranger while we may signal it.
int awaitExit(pid_t child) {
  siginfo_t info{};
  TEMP_FAILURE_RETRY(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

std::string touched(const std::string& path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) throw std::system_error(errno, std::generic_category(), path);
  close(fd);
  return path;
}

}  // namespace

Process::Process(Arguments argv, const ProcessOptions& options)
    : outFile_(touched(options.logFile.empty() ? files_ / "out" : options.logFile)),
      errFile_(touched(options.logFile.empty() ? files_ / "err" : options.logFile)) {
  std::string& path = argv.at(0);
  if (path.find('/') == std::string::npos) path = tool(path);
  if (access(path.c_str(), X_OK) != 0)
    throw std::system_error(errno, std::generic_category(), path);

  Launch launch{std::move(argv), environmentWith(options.environment),
                files_.write("in", options.input), outFile_, errFile_};
  std::promise<pid_t> started;
  std::promise<int> exited;
  auto pid = started.get_future();
  exitCode_ = exited.get_future();
  // The death signal fires when the forking thread ends, so the child gets a thread of its own.
  parent_ =
      std::thread([launch, started = std::move(started), exited = std::move(exited)]() mutable {
        const pid_t child = spawn(std::move(launch));
        started.set_value(child);
        if (child > 0) exited.set_value(awaitExit(child));
      });
  pid_ = pid.get();
  if (pid_ < 0) {
    parent_.join();
    throw std::runtime_error("cannot fork to start " + launch.argv[0]);
  }
}

Process::~Process() {
  signal(SIGKILL);
  parent_.join();
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const { kill(pid_, number); }

std::optional<int> Process::wait(std::chrono::milliseconds deadline) const {
  if (exitCode_.wait_for(deadline) != std::future_status::ready) return std::nullopt;
  return exitCode_.get();
}

std::optional<int> Process::stop() const {
  signal(SIGTERM);
  return wait();
}

std::string Result::checked() const {
  if (!ok()) throw std::runtime_error(fmt::format("exit code {}: {}{}", exitCode, out, err));
  return out;
}

Result run(Arguments argv, std::string_view input, const Environment& environment) {
  const Process process(argv, {.environment = environment, .input = std::string(input)});
  const auto exitCode = process.wait(std::chrono::minutes(5));
  if (!exitCode) {
    throw std::runtime_error(fmt::format("{} hangs: {}", fmt::join(argv, " "), process.log()));
  }
  return {*exitCode, process.out(), process.err()};
}

Arguments joined(Arguments first, const Arguments& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

}  // namespace goodput::test
