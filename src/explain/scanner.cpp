#include "explain/scanner.hpp"

#include <unordered_map>

namespace cudaenv::explain {
namespace {

/// So many bytes are taken in before they are searched.
constexpr std::size_t k_piece = 64 * k_kib;

/// The messages, by the first eight letters of their anchors, or the first three of shorter ones.
class Anchors {
public:
  Anchors() {
    for (const Message& message : all_messages()) {
      const std::string& anchor = message.pattern.anchor();
      const std::uint64_t key = key_of(anchor.size() < sizeof(std::uint64_t) ? anchor.substr(0, 3) : anchor);
      m_filter[slot_of(key)] = true;
      m_messages[key].push_back(&message);
    }
  }

  /// The first letter from `begin` on at which a message may start, or `end`. This is the loop that every
  /// letter of a log passes through.
  std::size_t skip(std::string_view letters, std::size_t begin, std::size_t end) const {
    std::uint64_t key = key_of(letters.substr(begin));
    for (; begin < end && !m_filter[slot_of(key)] && !m_filter[slot_of(key & k_first_three)]; ++begin) {
      const std::size_t next = begin + sizeof key;
      key = key >> 8U |
            (next < letters.size() ? std::uint64_t{static_cast<unsigned char>(letters[next])} << 56U : 0);
    }
    return begin;
  }

  /// Those that may start with these letters, the ones with long anchors first.
  std::vector<const Message*> candidates(std::string_view letters) const {
    std::vector<const Message*> messages;
    for (const std::uint64_t key : {key_of(letters), key_of(letters) & k_first_three}) {
      if (const auto found = m_messages.find(key); found != m_messages.end()) {
        append_all(messages, found->second);
      }
    }
    return messages;
  }

private:
  static constexpr std::uint64_t k_first_three = 0xffffff;
  static constexpr unsigned k_slot_bits = 17;

  /// Up to eight letters, the first in the lowest byte.
  static std::uint64_t key_of(std::string_view letters) {
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < std::min(letters.size(), sizeof key); ++i) {
      key |= std::uint64_t{static_cast<unsigned char>(letters[i])} << (8 * i);
    }
    return key;
  }

  static std::size_t slot_of(std::uint64_t key) { return key * 0x9e3779b97f4a7c15U >> (64 - k_slot_bits); }

  std::array<bool, std::size_t{1} << k_slot_bits> m_filter{};
  std::unordered_map<std::uint64_t, std::vector<const Message*>> m_messages;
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
  while (m_next < end && (m_next = k_anchors.skip(letters, m_next, end)) < end) {
    const std::size_t letter = m_next++;
    for (const Message* message : k_anchors.candidates(letters.substr(letter))) {
      if (try_message(*message, letter)) {
        break;
      }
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
