#include "explain/scanner.hpp"

#include <bitset>
#include <cstring>
#include <unordered_map>

namespace cudaenv::explain {
namespace {

/// So many bytes are taken in before they are searched.
constexpr std::size_t k_piece = 64 * k_kib;

/// The messages, by the first `Length` letters of their anchors. Nearly every place in a log costs one
/// multiplication and one bit.
template <std::size_t Length>
class AnchorIndex {
public:
  void add(const Message& message) {
    const std::uint64_t key = key_at(message.pattern.anchor().data());
    m_filter.set(bit_of(key));
    m_messages[key].push_back(&message);
  }

  /// Null if none starts so.
  const std::vector<const Message*>* find(std::string_view letters, std::size_t at) const {
    if (at + Length > letters.size() || !m_filter[bit_of(key_at(letters.data() + at))]) {
      return nullptr;
    }
    const auto found = m_messages.find(key_at(letters.data() + at));
    return found != m_messages.end() ? &found->second : nullptr;
  }

private:
  static constexpr unsigned k_filter_bits = 17;

  static std::uint64_t key_at(const char* letters) {
    std::uint64_t key = 0;
    std::memcpy(&key, letters, Length);
    return key;
  }

  static std::size_t bit_of(std::uint64_t key) { return key * 0x9e3779b97f4a7c15U >> (64 - k_filter_bits); }

  std::bitset<std::size_t{1} << k_filter_bits> m_filter;
  std::unordered_map<std::uint64_t, std::vector<const Message*>> m_messages;
};

struct Anchors {
  AnchorIndex<8> of_long;
  AnchorIndex<3> of_short;

  Anchors() {
    for (const Message& message : all_messages()) {
      if (message.pattern.anchor().size() >= 8) {
        of_long.add(message);
      } else {
        of_short.add(message);
      }
    }
  }
};

/// The part of its line that comes before a place, or the last `limit` characters of that.
std::string_view line_before(std::string_view text, std::size_t place, std::size_t limit) {
  const std::string_view before = text.substr(place - std::min(place, limit), std::min(place, limit));
  return before.substr(before.rfind('\n') + 1);
}

/// The tracebacks of IPython and rich list the numbered source lines around a `raise`. Those hold messages
/// that were never printed.
bool is_in_listed_source(std::string_view before) {
  before.remove_prefix(std::min(before.find_first_not_of("\"-> |"), before.size()));
  const std::size_t digits = before.find_first_not_of("0123456789");
  if (digits == 0 || digits == std::string_view::npos || before[digits] != ' ') {
    return false;
  }
  const std::string_view code = before.substr(digits + 1);
  return std::ranges::count(code, '"') % 2 == 1 || code.starts_with('\'') || code.starts_with("f'") ||
         code.starts_with("# ") || code.starts_with("raise ");
}

std::string quotation_of(const LogText& log, const Pattern::Match& match) {
  constexpr std::size_t k_before = 60;
  constexpr std::size_t k_longest = 200;
  const std::string_view text = log.readable();
  const std::size_t begin = log.place_of(match.begin);
  const std::string_view before = line_before(text, begin, k_before);
  const std::string_view from = text.substr(begin - before.size(), k_longest + 1);
  const std::size_t end = before.size() + log.place_of(match.end - 1) - begin;
  const std::string_view line = trim(from.substr(0, from.find('\n', end)));
  return (before.size() == k_before ? "..." : "") + replace_all(line.substr(0, k_longest), "\n", " ") +
         (line.size() > k_longest ? "..." : "");
}

} // namespace

std::string Sighting::value(std::string_view name) const {
  const auto found = values.find(name);
  return found != values.end() ? found->second : "";
}

void Scanner::feed(std::string_view bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), k_piece))) {
    m_log.append(bytes.substr(0, k_piece));
    if (const std::size_t size = m_log.letters().size(); size > k_piece + 2 * Pattern::k_reach) {
      scan_to(size - Pattern::k_reach);
      const std::size_t done = size - 2 * Pattern::k_reach;
      m_log.drop_before(done);
      m_next -= done;
    }
  }
}

Sightings Scanner::finish() {
  scan_to(m_log.letters().size());
  return std::move(m_sightings);
}

void Scanner::scan_to(std::size_t end) {
  static const Anchors k_anchors;
  const std::string_view letters = m_log.letters();
  const auto try_each = [&](const std::vector<const Message*>* messages, std::size_t letter) {
    return messages != nullptr && std::ranges::any_of(*messages, [&](const Message* message) {
             return try_message(*message, letter);
           });
  };
  while (m_next < end) {
    const std::size_t letter = m_next++;
    if (!try_each(k_anchors.of_long.find(letters, letter), letter)) {
      try_each(k_anchors.of_short.find(letters, letter), letter);
    }
  }
}

bool Scanner::try_message(const Message& message, std::size_t letter) {
  constexpr std::size_t k_longest_source_line = 200;
  auto match = message.pattern.match_at(m_log, letter);
  const Meaning* const meaning = match ? meaning_of(message, match->values) : nullptr;
  if (meaning == nullptr || is_in_listed_source(line_before(m_log.readable(), m_log.place_of(match->begin),
                                                            k_longest_source_line))) {
    return false;
  }
  // Its words are not read again as a shorter message, unless it only introduces the real one.
  if (!match->has_gap && !meaning->follows_any && meaning->cause != Cause::cause_unclear) {
    m_next = match->end;
  }
  std::size_t count = 0;
  for (const Sighting& earlier : m_sightings) {
    if (earlier.meaning == meaning && (earlier.values == match->values || ++count == k_most_of_a_meaning)) {
      return true;
    }
  }
  std::string quotation = quotation_of(m_log, *match);
  m_sightings.push_back({meaning, std::move(match->values), std::move(quotation)});
  return true;
}

Sightings scan(std::string_view log) {
  Scanner scanner;
  scanner.feed(log);
  return scanner.finish();
}

} // namespace cudaenv::explain
