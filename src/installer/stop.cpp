#include "installer/stop.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace cudaenv {
namespace {

std::atomic<bool> stopping{false};

void on_signal(int /*signal*/) {
  stopping = true;
  ::alarm(10); // conda or a runfile that did not get the signal would otherwise be waited for
}

} // namespace

void stop_on_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void request_stop() {
  stopping = true;
}

bool stop_requested() {
  return stopping;
}

void throw_if_stopped() {
  if (stopping) {
    throw Stopped{};
  }
}

void pause_for(std::chrono::milliseconds time) {
  constexpr std::chrono::milliseconds k_step{25};
  for (; time.count() > 0; time -= k_step) {
    throw_if_stopped();
    std::this_thread::sleep_for(k_step);
  }
}

} // namespace cudaenv
