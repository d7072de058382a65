// The text of a log, without what a terminal, a notebook or a mail program has done to it. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cudaenv::explain {

/// A window on a log. Messages are compared with `letters`, so that it does not matter where a line was
/// wrapped or how a name was quoted. Names and quotations are taken from `readable`.
class LogText {
public:
  /// A colour code or an escape may be cut between two calls.
  void append(std::string_view bytes);

  /// Forgets all before that letter.
  void drop_before(std::size_t letter);

  /// Printable ASCII, with one space or one newline between words.
  std::string_view readable() const { return m_readable; }

  /// The same in lower case, without spaces, newlines, quotes and backslashes.
  std::string_view letters() const { return m_letters; }

  /// Where a letter stands in `readable`. The letter after the last stands at its end.
  std::size_t place_of(std::size_t letter) const {
    return letter < m_places.size() ? m_places[letter] : m_readable.size();
  }

private:
  enum class State { text, backslash, number, escape, control_sequence, title, curly };

  void take(unsigned char byte);
  void take_text(unsigned char byte);
  void take_after_backslash(unsigned char byte);
  void take_digit(unsigned char byte);
  void take_in_terminal_code(unsigned char byte);
  void add_words(std::string_view words);
  void add_quote(char quote);
  void add_gap(char gap);

  std::string m_readable;
  std::string m_letters;
  std::vector<std::uint32_t> m_places;

  State m_state = State::text;
  unsigned m_left = 0;   ///< the digits or bytes that the present escape or code may still have
  unsigned m_base = 16;  ///< of those digits
  unsigned m_number = 0; ///< their value so far
};

/// The `letters` of a short text.
std::string letters_of(std::string_view text);

} // namespace cudaenv::explain
