#include "catalog/table.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string_view take_cell(std::string_view& line) {
  const std::string_view cell = line.substr(0, line.find('\t'));
  line.remove_prefix(std::min(cell.size() + 1, line.size()));
  return cell;
}

} // namespace

std::string_view Table::Row::operator[](std::string_view column) const {
  for (std::string_view header = m_header, line = m_line; !header.empty();) {
    const std::string_view cell = take_cell(line);
    if (take_cell(header) == column) {
      return cell == "-" ? "" : cell;
    }
  }
  return "";
}

Table::Table(std::string_view text) {
  std::string_view header;
  for (const std::string_view line : split_views(text, '\n')) {
    if (line.empty() || line.front() == '#') {
      continue;
    }
    if (header.empty()) {
      header = line;
    } else {
      m_rows.emplace_back(header, line);
    }
  }
}

std::optional<Table::Row> Table::find(std::string_view column, const Version& prefix) const {
  const std::string start = prefix.size() < 2 ? "" : fmt::format("{}.{}", prefix.major(), prefix.minor());
  const auto found = std::ranges::find_if(
      m_rows, [&](const Row& row) { return row.mentions(start) && row.version(column).starts_with(prefix); });
  return found != m_rows.end() ? std::optional{*found} : std::nullopt;
}

} // namespace cudaenv
