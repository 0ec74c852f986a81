// A data loader: workers read and decode batches for a trainer whose step is a sleep. Once a second
// it prints the share of that second in which the trainer had no batch.
// usage: guest-loader DEVICE DECODE_MILLISECONDS
#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kWorkers = 16;
constexpr std::size_t kBatchBytes = 256 << 10;
constexpr auto kStep = 25ms;

sem_t room;
sem_t ready;

std::chrono::nanoseconds cpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void decode(std::chrono::milliseconds effort, std::minstd_rand& random) {
  for (const auto end = cpuTime() + effort; cpuTime() < end;) random.discard(20'000);
}

void work(int device, std::chrono::milliseconds effort) {
  alignas(4096) std::array<char, kBatchBytes> batch;
  const auto batches = lseek(device, 0, SEEK_END) / batch.size();
  for (std::minstd_rand random(gettid());;) {
    sem_wait(&room);
    const auto offset = static_cast<off_t>(random() % batches * batch.size());
    if (pread(device, batch.data(), batch.size(), offset) < 0) std::abort();
    decode(effort, random);
    sem_post(&ready);
  }
}

/// Trains for about a second, and returns the share of it that was spent waiting.
double train() {
  const auto start = Clock::now();
  std::chrono::duration<double> stalled{};
  for (auto now = start; now - start < 1s; now = Clock::now()) {
    sem_wait(&ready);
    stalled += Clock::now() - now;
    sem_post(&room);
    std::this_thread::sleep_for(kStep);
  }
  return stalled / (Clock::now() - start);
}

}  // namespace

int main(int argc, char** argv) {
  const int device = argc == 3 ? open(argv[1], O_RDONLY | O_DIRECT) : -1;
  if (device < 0) return 2;
  const std::chrono::milliseconds effort(std::atoi(argv[2]));
  sem_init(&room, 0, kWorkers);
  sem_init(&ready, 0, 0);
  for (int i = 0; i < kWorkers; ++i) std::thread(work, device, effort).detach();
  while (true) dprintf(STDOUT_FILENO, "stalled %.3f\n", train());
}
