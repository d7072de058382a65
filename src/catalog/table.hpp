#pragma once

#include "model/version.hpp"
#include "util/text.hpp"

namespace cudaenv {

/// A tab-separated file of data/, built into the binary: comment lines, a line of column names, then rows.
class Table {
public:
  class Row {
  public:
    Row(std::string_view header, std::string_view line) : m_header{header}, m_line{line} {}

    /// Empty for "-".
    std::string_view operator[](std::string_view column) const;
    /// Whether the text stands anywhere in it: a quick test before cells are read.
    bool mentions(std::string_view text) const { return contains_text(m_line, text); }
    Version version(std::string_view column) const {
      return Version::parse((*this)[column]).value_or(Version{});
    }

  private:
    std::string_view m_header;
    std::string_view m_line;
  };

  /// The text must outlive the table.
  explicit Table(std::string_view text);

  const std::vector<Row>& rows() const { return m_rows; }

  /// The first row whose version in `column` starts with `prefix`.
  std::optional<Row> find(std::string_view column, const Version& prefix) const;

private:
  std::vector<Row> m_rows;
};

} // namespace cudaenv
