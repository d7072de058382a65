// Finds the known messages in a log of any length, in bounded memory. Pure.
#pragma once

#include "explain/messages.hpp"

namespace cudaenv::explain {

/// A known message, however often the log has it.
struct Sighting {
  const Meaning* meaning = nullptr;
  Values values;
  std::string quotation; ///< its first line in the log, shortened; printable ASCII

  /// Empty if the message has no such placeholder.
  std::string value(std::string_view name) const;

  bool operator==(const Sighting&) const = default;
};

using Sightings = std::vector<Sighting>;

class Scanner {
public:
  /// Of the messages with one meaning and different names in them, so many are kept.
  static constexpr std::size_t k_most_of_a_meaning = 16;

  /// How the log is cut into pieces makes no difference.
  void feed(std::string_view bytes);

  /// In the order of the log.
  Sightings finish();

private:
  void scan_to(std::size_t end);
  bool try_message(const Message& message, std::size_t letter);

  LogText m_log;
  std::size_t m_next = 0; ///< the first letter at which no message has been looked for
  Sightings m_sightings;
};

Sightings scan(std::string_view log);

} // namespace cudaenv::explain
