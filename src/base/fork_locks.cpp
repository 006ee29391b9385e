#include "base/fork_locks.hpp"

#include <pthread.h>

#include <mutex>
#include <ranges>
#include <vector>

namespace anydev::base {
namespace {

std::mutex obstacles_mutex;
constinit std::vector<ForkObstacle*> obstacles;

void before_fork() {
  obstacles_mutex.lock();
  for (ForkObstacle* obstacle : std::views::reverse(obstacles)) obstacle->before_fork();
}

template <bool InChild>
void after_fork() {
  for (ForkObstacle* obstacle : obstacles) obstacle->after_fork(InChild);
  obstacles_mutex.unlock();
}

[[maybe_unused]] const int watching = pthread_atfork(before_fork, after_fork<false>, after_fork<true>);

}  // namespace

void ForkObstacle::enlist() {
  const std::scoped_lock lock(obstacles_mutex);
  obstacles.push_back(this);
}

void ForkObstacle::withdraw() {
  const std::scoped_lock lock(obstacles_mutex);
  std::erase(obstacles, this);
}

}  // namespace anydev::base
