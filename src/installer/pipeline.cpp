#include "installer/pipeline.hpp"

#include "installer/stop.hpp"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace cudaenv {
namespace {

using Phase = Meter::Phase;

constexpr unsigned k_connections = 4;

/// The largest archive is a third of a toolkit, so more would only cost memory: up to 65 MB each for xz.
constexpr unsigned k_most_unpackers = 3;

class Pipeline {
public:
  /// The largest go first in both steps, so that no long one is left to run alone at the end.
  explicit Pipeline(std::vector<Task> tasks) : m_tasks{std::move(tasks)}, m_meters(m_tasks.size()) {
    std::ranges::stable_sort(m_tasks, std::greater{}, [](const Task& task) { return task.download.size; });
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
      m_meters[i].label = m_tasks[i].download.package;
      m_meters[i].total = m_tasks[i].download.size;
    }
  }

  void run() {
    const unsigned unpackers = std::clamp(std::thread::hardware_concurrency(), 1U, k_most_unpackers);
    m_working = k_connections + unpackers;
    {
      std::vector<std::jthread> threads;
      for (unsigned i = 0; i < k_connections + unpackers; ++i) {
        threads.emplace_back([this, i] { work(i < k_connections ? &Pipeline::fetch : &Pipeline::unpack); });
      }
      show_progress();
    }
    if (m_failure) {
      std::rethrow_exception(m_failure);
    }
  }

private:
  void work(void (Pipeline::*step)()) {
    std::exception_ptr failure;
    try {
      (this->*step)();
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock{m_mutex};
    if (failure && !m_failure) {
      m_failure = failure;
      request_stop();
    }
    --m_working;
    m_changed.notify_all();
  }

  void fetch() {
    for (std::size_t i = m_next++; i < m_tasks.size(); i = m_next++) {
      throw_if_stopped();
      m_meters[i].phase = Phase::downloading;
      download(m_tasks[i].download, m_tasks[i].file, m_meters[i]);
      m_meters[i].done = 0;
      m_meters[i].phase = Phase::downloaded;
      const std::lock_guard lock{m_mutex};
      m_ready.insert(i);
      ++m_downloaded;
      m_changed.notify_all();
    }
  }

  void unpack() {
    while (const auto i = take_ready()) {
      m_meters[*i].phase = Phase::unpacking;
      m_tasks[*i].unpack(m_meters[*i]);
      m_meters[*i].phase = Phase::finished;
    }
  }

  std::optional<std::size_t> take_ready() {
    std::unique_lock lock{m_mutex};
    m_changed.wait(lock, [&] { return m_failure || !m_ready.empty() || m_downloaded == m_tasks.size(); });
    if (m_failure || m_ready.empty()) {
      return std::nullopt;
    }
    return m_ready.extract(m_ready.begin()).value();
  }

  void show_progress() {
    const ProgressBars bars;
    std::unique_lock lock{m_mutex};
    while (!m_changed.wait_for(lock, std::chrono::milliseconds{100},
                               [&] { return m_working == 0 || stop_requested(); })) {
      bars.draw(m_meters);
    }
  }

  std::vector<Task> m_tasks;
  std::deque<Meter> m_meters;
  std::atomic<std::size_t> m_next{0};

  std::mutex m_mutex; ///< guards all below
  std::condition_variable m_changed;
  std::set<std::size_t> m_ready;
  std::size_t m_downloaded = 0;
  unsigned m_working = 0;
  std::exception_ptr m_failure;
};

} // namespace

void run_tasks(std::vector<Task> tasks) {
  Pipeline{std::move(tasks)}.run();
}

} // namespace cudaenv
