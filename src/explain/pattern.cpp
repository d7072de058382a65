#include "explain/pattern.hpp"

#include "util/text.hpp"

namespace cudaenv::explain {
namespace {

constexpr std::size_t k_longest_gap = 400;
constexpr std::size_t k_longest_value = 2000; // C++ symbols get this long
constexpr std::size_t k_cuda_distance = 64;

bool is_word_letter(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z') || letter == '_';
}

bool may_stand_in(std::string_view placeholder, char letter) {
  if (placeholder == "number") {
    return is_digit(letter);
  }
  if (placeholder == "version" || placeholder == "other") {
    return is_digit(letter) || letter == '.';
  }
  return is_word_letter(letter) || contains_text(".+-/@", {&letter, 1});
}

/// Whether nothing stood between this letter and the one before.
bool is_joined(const LogText& log, std::size_t letter) {
  return letter > 0 && letter < log.letters().size() && log.place_of(letter) == log.place_of(letter - 1) + 1;
}

/// Whether only a line break did, as where a terminal has cut a word in two.
bool is_wrapped(const LogText& log, std::size_t letter) {
  return letter > 0 && letter < log.letters().size() &&
         log.place_of(letter) == log.place_of(letter - 1) + 2 &&
         log.readable()[log.place_of(letter) - 1] == '\n';
}

bool is_inside_word(const LogText& log, std::size_t letter) {
  return is_joined(log, letter) && is_word_letter(log.letters()[letter]) &&
         is_word_letter(log.letters()[letter - 1]);
}

std::string_view readable_between(const LogText& log, std::size_t begin, std::size_t end) {
  return log.readable().substr(log.place_of(begin), log.place_of(end) - log.place_of(begin));
}

std::size_t end_of_value(const LogText& log, std::string_view placeholder, std::size_t begin) {
  const std::string_view letters = log.letters();
  std::size_t end = begin;
  while (end < letters.size() && end - begin < k_longest_value && may_stand_in(placeholder, letters[end]) &&
         (end == begin || is_joined(log, end))) {
    ++end;
  }
  return end;
}

std::size_t begin_of_value(const LogText& log, std::string_view placeholder, std::size_t end) {
  std::size_t begin = end;
  while (begin > 0 && end - begin < k_longest_value && may_stand_in(placeholder, log.letters()[begin - 1]) &&
         (begin == end || is_joined(log, begin))) {
    --begin;
  }
  return begin;
}

/// In its own case, and without a sentence's full stop.
std::string value_between(const LogText& log, std::size_t begin, std::size_t end) {
  std::string value;
  for (std::size_t letter = begin; letter < end; ++letter) {
    value += log.readable()[log.place_of(letter)];
  }
  value.erase(value.find_last_not_of('.') + 1);
  return value;
}

std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

bool is_fit_value(std::string_view placeholder, std::string_view value) {
  const std::string_view name = last_name(value);
  return placeholder == "library" ? name.ends_with(".so") || contains_text(name, ".so.") : !value.empty();
}

/// "cudaMalloc failed: " and "CUDA error 2 (", but neither "/opt/cuda/run.py: " nor "CUDA ran ".
bool has_just_named_cuda(const LogText& log, std::size_t letter) {
  const std::size_t begin = letter - std::min(letter, k_cuda_distance);
  std::string_view before = readable_between(log, begin, letter);
  before = before.substr(0, before.find_last_not_of(" \n") + 1);
  const std::string lead = lowercase(before.substr(before.find_last_of("/\n") + 1));
  const bool introduces = lead.ends_with("error") || lead.ends_with("returned") ||
                          (!lead.empty() && contains_text(":>('\"=,", lead.substr(lead.size() - 1)));
  return introduces && !contains_text(lead, "errno") &&
         (contains_text(replace_all(lead, "barracuda", ""), "cuda") || contains_text(lead, "gpuassert") ||
          contains_text(lead, "cuinit"));
}

} // namespace

Pattern::Pattern(std::string_view text) {
  while (!(text = trim(text)).empty()) {
    std::size_t length = 1;
    if (text.front() == '*') {
      m_parts.push_back({Part::Kind::gap, ""});
    } else if (text.starts_with("{{")) {
      length = 2;
      m_parts.back().text += '{';
    } else if (text.front() == '{') {
      length = text.find('}') + 1;
      const std::string name{text.substr(1, length - 2)};
      if (m_parts.empty()) {
        m_lead = name;
      } else {
        m_parts.push_back({Part::Kind::placeholder, name});
      }
    } else {
      length = std::min(text.find_first_of("*{"), text.size());
      m_parts.push_back({Part::Kind::text, letters_of(text.substr(0, length))});
    }
    text.remove_prefix(length);
  }
}

std::optional<Pattern::Match> Pattern::match_at(const LogText& log, std::size_t letter) const {
  // Noise may be stuck to the start of a message, but a short one is also the end of many words.
  constexpr std::size_t k_distinctive = 12;
  if (!log.letters().substr(letter).starts_with(anchor()) ||
      (anchor().size() < k_distinctive && is_inside_word(log, letter))) {
    return std::nullopt;
  }
  // A name may be part of a longer one, such as a test's, and AMD's HIP has borrowed CUDA's texts.
  const std::string_view before = log.letters().substr(0, letter);
  if ((is_joined(log, letter) && before.ends_with('_')) || before.ends_with("hiperror:") ||
      before.ends_with("hip")) {
    return std::nullopt;
  }
  Match match{.begin = letter};
  return match_from(log, 0, letter, match) && match_lead(log, match) ? std::optional{std::move(match)}
                                                                     : std::nullopt;
}

bool Pattern::match_from(const LogText& log, std::size_t part, std::size_t letter, Match& match) const {
  if (part == m_parts.size()) {
    match.end = letter;
    // "sm_90" is found in "sm_90a", but "cudaErrorInvalidDevice" is not in "cudaErrorInvalidDeviceFunction".
    return m_parts.back().kind != Part::Kind::text || !is_inside_word(log, letter);
  }
  const std::string_view rest = log.letters().substr(letter);
  const std::string& text = m_parts[part].text;
  switch (m_parts[part].kind) {
  case Part::Kind::text:
    return rest.starts_with(text) && match_from(log, part + 1, letter + text.size(), match);
  case Part::Kind::gap: {
    match.has_gap = true;
    const std::size_t length = rest.substr(0, k_longest_gap).find(m_parts.at(part + 1).text);
    return length != std::string_view::npos &&
           std::ranges::count(readable_between(log, letter - 1, letter + length), '\n') <= 2 &&
           match_from(log, part + 1, letter + length, match);
  }
  case Part::Kind::placeholder:
    break;
  }
  const auto fits_up_to = [&](std::size_t end) {
    std::string value = value_between(log, letter, end);
    const bool fits = is_fit_value(text, value) && match_from(log, part + 1, end, match);
    if (fits) {
      match.values[text] = std::move(value);
    }
    return fits;
  };
  const std::size_t end = end_of_value(log, text, letter);
  return fits_up_to(end) || (is_wrapped(log, end) && fits_up_to(end_of_value(log, text, end)));
}

bool Pattern::match_lead(const LogText& log, Match& match) const {
  if (m_lead.empty()) {
    return true;
  }
  if (m_lead == "cuda") {
    return has_just_named_cuda(log, match.begin);
  }
  if (m_lead == "start") {
    return match.begin == 0;
  }
  std::size_t begin = begin_of_value(log, m_lead, match.begin);
  std::string value = value_between(log, begin, match.begin);
  if (m_lead == "library" && is_wrapped(log, begin) && !contains_text(value, "/") &&
      !value.starts_with("lib")) {
    const std::size_t earlier = begin_of_value(log, m_lead, begin);
    if (std::string whole = value_between(log, earlier, match.begin); last_name(whole).starts_with("lib")) {
      begin = earlier;
      value = std::move(whole);
    }
  }
  match.begin = begin;
  return is_fit_value(m_lead, match.values[m_lead] = std::move(value));
}

} // namespace cudaenv::explain
