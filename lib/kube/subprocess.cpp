#include "kube/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <system_error>

#include "kube/pacing.h"

namespace goodput::kube {
namespace {

constexpr std::size_t maxOutputBytes = std::size_t{1} << 20;
constexpr std::chrono::milliseconds tick{10};

std::vector<std::string> environmentOf(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const auto& [name, value] : command.env) {
    const std::string prefix = name + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    entries.push_back(prefix + value);
  }
  return entries;
}

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// Returns an errno value.
int spawn(const Command& command, int output, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!command.interactive) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  // The child must get neither our connections nor the signal mask of this thread.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const int error =
      posix_spawnp(&pid, command.words.front().c_str(), &actions, &attributes,
                   pointersTo(command.words).data(), pointersTo(environmentOf(command)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// A running command, killed on destruction if it has not ended.
class Child {
 public:
  explicit Child(const Command& command) {
    const int error = pipe2(pipe_.data(), O_CLOEXEC) == 0 ? spawn(command, pipe_[1], pid_) : errno;
    if (error != 0) {
      closePipe();
      throw std::system_error(error, std::generic_category(), "cannot start");
    }
  }
  Child(const Child&) = delete;

  ~Child() {
    if (!ended()) {
      kill(pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
    closePipe();
  }

  /// Waits a moment for output. We hold the pipe's other end too, so there is no end of file to
  /// wait for: a daemon that the command leaves behind would hold that back anyway.
  bool readInto(std::string& output) {
    pollfd wanted{.fd = pipe_[0], .events = POLLIN};
    if (poll(&wanted, 1, tick.count()) <= 0) return false;
    std::array<char, 4096> piece;
    const ssize_t size = read(pipe_[0], piece.data(), piece.size());
    if (size > 0) output.append(piece.data(), size);
    return size > 0;
  }

  /// The wait status, once it has ended.
  std::optional<int> ended() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) != 0) status_ = status;
    return status_;
  }

 private:
  void closePipe() {
    for (const int end : pipe_) close(end);
  }

  std::array<int, 2> pipe_{-1, -1};
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace

std::string outputOf(const Command& command, const std::stop_token& stop) {
  Child child(command);
  const auto deadline = Clock::now() + command.timeout;
  std::string output;
  while (!stop.stop_requested()) {
    const auto status = child.ended();
    if (!child.readInto(output) && status) {
      if (*status == 0) return output;
      throw std::runtime_error(WIFEXITED(*status)
                                   ? "exited with status " + std::to_string(WEXITSTATUS(*status))
                                   : "died of signal " + std::to_string(WTERMSIG(*status)));
    }
    if (output.size() > maxOutputBytes) throw std::runtime_error("printed more than 1 MiB");
    if (Clock::now() > deadline) {
      throw std::runtime_error("ran longer than " + std::to_string(command.timeout.count()) + "s");
    }
  }
  throw std::runtime_error("was cancelled");
}

}  // namespace goodput::kube
