#include "explain/log_text.hpp"

#include <charconv>

namespace cudaenv::explain {
namespace {

constexpr unsigned char k_escape = 0x1b;
constexpr unsigned char k_delete = 0x7f;

// An ESC in binary noise must not swallow the message that follows it.
constexpr unsigned k_longest_control_sequence = 48;
constexpr unsigned k_longest_title = 256;

/// GCC's quotes are U+2018 and U+2019, whose UTF-8 starts with this byte.
constexpr unsigned char k_curly_start = 0xe2;

bool is_curly_quote(unsigned code) {
  return code == 0x2018 || code == 0x2019 || code == 0x201c || code == 0x201d;
}

bool is_quote(char character) {
  return character == '\'' || character == '"' || character == '`';
}

/// How much of the start is words with single spaces between them. Most of a log is, and is taken in at once.
std::size_t length_of_plain_words(std::string_view bytes) {
  std::size_t length = 0;
  char last = ' ';
  for (const char byte : bytes) {
    if (byte < ' ' || byte > '~' || byte == '\\' || is_quote(byte) || (byte == ' ' && last == ' ')) {
      break;
    }
    last = byte;
    ++length;
  }
  return length;
}

} // namespace

void LogText::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t length = m_state == State::text ? length_of_plain_words(bytes) : 0;
    if (length > 0) {
      add_words(bytes.substr(0, length));
    } else {
      take(static_cast<unsigned char>(bytes.front()));
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
}

void LogText::drop_before(std::size_t letter) {
  const std::size_t place = place_of(letter);
  m_readable.erase(0, place);
  m_letters.erase(0, letter);
  m_places.erase(m_places.begin(), m_places.begin() + static_cast<std::ptrdiff_t>(letter));
  for (std::uint32_t& later : m_places) {
    later -= static_cast<std::uint32_t>(place);
  }
}

void LogText::take(unsigned char byte) {
  switch (m_state) {
  case State::text:
    take_text(byte);
    break;
  case State::backslash:
    take_after_backslash(byte);
    break;
  case State::number:
    take_digit(byte);
    break;
  case State::escape:
  case State::control_sequence:
  case State::title:
    take_in_terminal_code(byte);
    break;
  case State::curly:
    if ((byte & 0xc0U) != 0x80) {
      m_state = State::text;
      take_text(byte);
      break;
    }
    m_number = m_number << 6U | (byte & 0x3fU);
    if (--m_left == 0) {
      m_state = State::text;
      take_text(is_curly_quote(m_number) ? '\'' : ' ');
    }
    break;
  }
}

void LogText::take_text(unsigned char byte) {
  if (byte == '\\') {
    m_state = State::backslash;
  } else if (byte == k_escape) {
    m_state = State::escape;
  } else if (byte == k_curly_start) {
    m_state = State::curly;
    m_number = byte & 0x0fU;
    m_left = 2;
  } else if (byte == ' ' || byte == '\t' || byte > k_delete) {
    add_gap(' ');
  } else if (byte < ' ' || byte == k_delete) {
    add_gap('\n');
  } else if (const auto character = static_cast<char>(byte); is_quote(character)) {
    add_quote(character);
  } else {
    add_words({&character, 1});
  }
}

/// JSON and Python's repr() spell control characters out, and Docker does it again at each level.
void LogText::take_after_backslash(unsigned char byte) {
  m_state = State::text;
  if (byte == 'n' || byte == 'r') {
    add_gap('\n');
  } else if (byte == 't') {
    add_gap(' ');
  } else if (byte == 'u' || byte == 'x' || byte == '0') {
    m_state = State::number;
    m_base = byte == '0' ? 8 : 16;
    m_left = byte == 'u' ? 4 : 2;
    m_number = 0;
  } else {
    take_text(byte);
  }
}

void LogText::take_digit(unsigned char byte) {
  const auto character = static_cast<char>(byte);
  unsigned digit = 0;
  if (std::from_chars(&character, &character + 1, digit, static_cast<int>(m_base)).ec != std::errc{}) {
    m_state = State::text;
    take_text(byte);
    return;
  }
  m_number = m_number * m_base + digit;
  if (--m_left == 0) {
    m_state = State::text;
    const unsigned char otherwise = is_curly_quote(m_number) ? '\'' : ' ';
    take_text(m_number < k_delete ? static_cast<unsigned char>(m_number) : otherwise);
  }
}

void LogText::take_in_terminal_code(unsigned char byte) {
  const bool is_control = byte < ' ' || byte >= k_delete;
  if (m_state == State::escape && (byte == '[' || byte == '(')) {
    m_state = State::control_sequence;
    m_left = k_longest_control_sequence;
  } else if (m_state == State::escape && byte == ']') {
    m_state = State::title;
    m_left = k_longest_title;
  } else if (is_control || (m_state == State::escape && byte != '\\')) {
    const bool ends_title = m_state == State::title && byte == '\a';
    m_state = State::text;
    if (!ends_title) {
      take_text(byte);
    }
  } else if (m_state == State::escape || --m_left == 0 ||
             (m_state == State::control_sequence && byte >= '@')) {
    m_state = State::text;
  }
}

void LogText::add_words(std::string_view words) {
  auto place = static_cast<std::uint32_t>(m_readable.size());
  std::size_t count = m_letters.size();
  m_readable += words;
  m_letters.resize(count + words.size());
  m_places.resize(m_letters.size());
  for (const char character : words) {
    m_letters[count] =
        character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
    m_places[count] = place++;
    count += character != ' ' ? 1 : 0;
  }
  m_letters.resize(count);
  m_places.resize(count);
}

void LogText::add_quote(char quote) {
  // A log of nothing but quotes would grow without ever filling a window.
  constexpr std::size_t k_most_in_a_row = 8;
  if (m_readable.size() <= (m_places.empty() ? 0 : m_places.back()) + k_most_in_a_row) {
    m_readable.push_back(quote);
  }
}

void LogText::add_gap(char gap) {
  if (m_readable.empty() || m_readable.back() == '\n') {
    return;
  }
  if (m_readable.back() == ' ') {
    m_readable.back() = gap;
  } else {
    m_readable.push_back(gap);
  }
}

std::string letters_of(std::string_view text) {
  LogText log;
  log.append(text);
  return std::string{log.letters()};
}

} // namespace cudaenv::explain
