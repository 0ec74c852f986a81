// A training job. It reads batches from the files of a folder, and takes a step on the modelled
// GPU for each. Its page on port 8000 has the count of steps, and its own timing.
// usage: guest-trainer FOLDER queued|buffered STEP_SECONDS
#include <fmt/core.h>
#include <linux/aio_abi.h>
#include <sys/syscall.h>

#include <array>
#include <filesystem>
#include <memory>
#include <random>
#include <vector>

#include "gpu.h"
#include "http/server.h"

namespace goodput::node {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kBatchBytes = 256 << 10;

struct alignas(4096) Batch : std::array<char, kBatchBytes> {};

class Dataset {
 public:
  struct Place {
    int file;
    off_t offset;
  };

  Dataset(const std::string& folder, int flags) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      const int file = open(entry.path().c_str(), O_RDONLY | flags);
      if (file < 0) base::throwErrno(entry.path());
      for (std::size_t at = 0; at + kBatchBytes <= entry.file_size(); at += kBatchBytes) {
        places_.push_back({file, static_cast<off_t>(at)});
      }
    }
    if (places_.empty()) throw std::runtime_error(folder + " holds no batch");
  }

  Place pick() { return places_[random_() % places_.size()]; }

 private:
  std::vector<Place> places_;
  std::minstd_rand random_{std::random_device()()};
};

/// Keeps eight direct reads in flight, as libaio does. The kernel counts no I/O wait for it.
class QueuedReader {
 public:
  explicit QueuedReader(const std::string& folder) : dataset_(folder, O_DIRECT) {
    if (syscall(SYS_io_setup, batches_.size(), &context_) != 0) base::throwErrno("io_setup");
    for (std::size_t slot = 0; slot < batches_.size(); ++slot) submit(slot);
  }

  void awaitBatch() {
    io_event done{};
    if (syscall(SYS_io_getevents, context_, 1, 1, &done, nullptr) != 1 || done.res < 0) {
      throw std::runtime_error("a read failed");
    }
    submit(done.data);
  }

 private:
  void submit(std::size_t slot) {
    const auto [file, offset] = dataset_.pick();
    iocb read{.aio_data = slot,
              .aio_lio_opcode = IOCB_CMD_PREAD,
              .aio_fildes = static_cast<__u32>(file),
              .aio_buf = reinterpret_cast<__u64>(batches_[slot].data()),
              .aio_nbytes = kBatchBytes,
              .aio_offset = offset};
    iocb* reads = &read;
    if (syscall(SYS_io_submit, context_, 1, &reads) != 1) base::throwErrno("io_submit");
  }

  Dataset dataset_;
  std::vector<Batch> batches_{8};
  aio_context_t context_ = 0;
};

/// One read at a time, through the page cache, of data that is too large to stay there.
class BufferedReader {
 public:
  explicit BufferedReader(const std::string& folder) : dataset_(folder, 0) {}

  void awaitBatch() {
    const auto [file, offset] = dataset_.pick();
    posix_fadvise(file, 0, 0, POSIX_FADV_RANDOM);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    if (pread(file, batch_->data(), kBatchBytes, offset) < 0) base::throwErrno("pread");
  }

 private:
  Dataset dataset_;
  std::unique_ptr<Batch> batch_ = std::make_unique<Batch>();
};

template <typename Reader>
[[noreturn]] void train(Reader reader, Gpu::Seconds step) {
  Gpu gpu;
  gpu.hold();
  const auto start = Clock::now();
  std::atomic<int> steps = 0;
  std::atomic<double> waitedSeconds = 0;
  const http::Server server({.listen = ":8000"}, [&](const auto&, const http::Respond& respond) {
    respond({.body = fmt::format("train_steps_total {}\n"
                                 "train_waited_seconds_total {}\n"
                                 "train_elapsed_seconds_total {}\n",
                                 steps.load(), waitedSeconds.load(),
                                 Gpu::Seconds(Clock::now() - start).count())});
  });
  while (true) {
    const auto asked = Clock::now();
    reader.awaitBatch();
    waitedSeconds += Gpu::Seconds(Clock::now() - asked).count();
    gpu.compute(step);
    ++steps;
  }
}

}  // namespace
}  // namespace goodput::node

int main(int argc, char** argv) try {
  using namespace goodput::node;
  if (argc != 4) throw std::runtime_error("usage: FOLDER queued|buffered STEP_SECONDS");
  const Gpu::Seconds step(std::stod(argv[3]));
  if (std::string_view(argv[2]) == "queued") train(QueuedReader(argv[1]), step);
  train(BufferedReader(argv[1]), step);
} catch (const std::exception& error) {
  fmt::print(stderr, "guest-trainer: {}\n", error.what());
  return 1;
}
