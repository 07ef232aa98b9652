// Threads that work through the same steps together.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace breach {

// Late in training many gradients are so tiny that x86 handles them a hundred times slower.
// While one of these lives, the thread counts them as 0.
class FlushTinyNumbers {
#if defined(__x86_64__)
 public:
  FlushTinyNumbers() : before_(_mm_getcsr()) { _mm_setcsr(before_ | 0x8040); }
  ~FlushTinyNumbers() { _mm_setcsr(before_); }

 private:
  unsigned before_;
#endif
};

class Team {
 public:
  explicit Team(int size) : size_(size) {}

  // Calls work(member) once for each member, member 0 on this thread. `work` must not throw.
  template <class Work>
  void run(Work work) {
    struct Threads {
      std::vector<std::thread> all;
      std::atomic<int> signal{0};  // 1 to start; -1 if one of them could not be made
      ~Threads() {
        if (signal == 0) signal = -1;
        for (std::thread& thread : all) thread.join();
      }
    } threads;
    auto member = [&work](int number) {
      [[maybe_unused]] FlushTinyNumbers flush;
      work(number);
    };
    for (int number = 1; number < size_; ++number)
      threads.all.emplace_back([&threads, member, number] {
        while (threads.signal == 0) std::this_thread::yield();
        if (threads.signal > 0) member(number);
      });
    threads.signal = 1;
    member(0);
  }

  // Returns once every member has called it. The wait is usually shorter than a sleep and a wake,
  // so it spins first; on a busy machine it sleeps, and leaves the core to the others.
  void meet() {
    if (size_ == 1) return;
    unsigned round = round_;
    if (++arrived_ == size_) {
      arrived_ = 0;
      std::lock_guard<std::mutex> lock(mutex_);
      ++round_;
      wake_.notify_all();
      return;
    }
    auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (std::chrono::steady_clock::now() < patience)
      if (round_ != round) return;
    std::unique_lock<std::mutex> lock(mutex_);
    wake_.wait(lock, [&] { return round_ != round; });
  }

 private:
  int size_;
  std::atomic<int> arrived_{0};
  std::atomic<unsigned> round_{0};
  std::mutex mutex_;
  std::condition_variable wake_;
};

}  // namespace breach
