// The stable part of a message, with room for what varies. Pure.
#pragma once

#include "explain/log_text.hpp"

#include <map>
#include <optional>

namespace cudaenv::explain {

/// What stood in a pattern's placeholders, by their names. A value has only letters, digits and "_.+-/@".
using Values = std::map<std::string, std::string, std::less<>>;

/// Case, spaces, line breaks and quotes do not count. Besides text, a pattern may have:
///
///     *                      a few hundred characters, on at most three lines
///     {library}              the name or path of a shared object
///     {version}, {other}     numbers between dots
///     {number}               digits
///     {cuda}                 only at the start: the line has just named CUDA, or one of its functions
///     {start}                only at the start: nothing comes before it in the whole text
///     any other {name}       one word
class Pattern {
public:
  /// No match reaches further from its anchor than this many letters, either way.
  static constexpr std::size_t k_reach = 8192;

  explicit Pattern(std::string_view text);

  /// The letters of its first text, by which it is looked for. There are at least three.
  const std::string& anchor() const { return m_parts.front().text; }

  struct Match {
    std::size_t begin = 0; ///< in letters
    std::size_t end = 0;
    bool has_gap = false; ///< so other messages may lie within it
    Values values;
  };

  /// If its anchor starts at that letter.
  std::optional<Match> match_at(const LogText& log, std::size_t letter) const;

private:
  struct Part {
    enum class Kind { text, gap, placeholder };

    Kind kind = Kind::text;
    std::string text; ///< its letters, or its name
  };

  bool match_from(const LogText& log, std::size_t part, std::size_t letter, Match& match) const;
  bool match_lead(const LogText& log, Match& match) const;

  std::string m_lead; ///< the name of a placeholder before the first text
  std::vector<Part> m_parts;
};

} // namespace cudaenv::explain
