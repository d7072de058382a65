#include "verify/nodes.hpp"

#include "verify/present.hpp"

#include <fmt/format.h>

#include <map>

namespace cudaenv {
namespace {

constexpr std::string_view k_mark = "cudaenv-node ";
constexpr std::size_t k_piece = 512; // slurmstepd forwards at most 1024 bytes at a time

/// "gpu07" as "gpu", 7 and "07".
struct HostName {
  std::string stem;
  std::int64_t number = -1;
  std::string digits;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison with 0
  auto operator<=>(const HostName&) const = default;
};

HostName split_name(const std::string& name) {
  const std::size_t start = name.find_last_not_of("0123456789") + 1;
  const auto number = parse_number(std::string_view{name}.substr(start));
  return number ? HostName{name.substr(0, start), *number, name.substr(start)} : HostName{name};
}

/// Numbers of one stem, in order: "01-03,07".
std::string format_ranges(const std::vector<HostName>& hosts) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < hosts.size(); first = ++last) {
    while (last + 1 < hosts.size() && hosts[last + 1].digits == fmt::format("{:0{}}", hosts[last].number + 1,
                                                                            hosts[first].digits.size())) {
      ++last;
    }
    ranges.push_back(hosts[first].digits + (last > first ? '-' + hosts[last].digits : ""));
  }
  return join(ranges, ",");
}

std::string gpus_text(const Json& verification) {
  std::map<std::string, int> counts;
  for (const Json& gpu : verification["gpus"].items()) {
    ++counts[gpu["name"].text()];
  }
  Strings kinds;
  for (const auto& [name, count] : counts) {
    kinds.push_back(count > 1 ? fmt::format("{} x {}", count, name) : name);
  }
  return join(kinds, ", ");
}

std::string driver_text(const Json& verification) {
  const Json& compat = verification["compat"];
  return compat.is_null()
             ? verification["driver"].text()
             : fmt::format("{} + compat {}", verification["kernel_driver"].text(), compat["release"].text());
}

/// Nodes are alike if they agree in all of these.
Strings traits_of(const NodeReport& report) {
  const Json& verification = report.verification;
  return {std::string{name_of(report.verdict)},
          verification["cuda"].text(),
          verification["cudnn"].text(),
          gpus_text(verification),
          driver_text(verification),
          verification["cause"].text()};
}

struct Group {
  Strings traits;
  const NodeReport* sample = nullptr;
  Strings names;
  std::vector<double> tflops;
};

std::vector<Group> group_nodes(const std::vector<NodeReport>& reports) {
  std::vector<Group> groups;
  for (const NodeReport& report : reports) {
    const Strings traits = traits_of(report);
    auto group = std::ranges::find(groups, traits, &Group::traits);
    if (group == groups.end()) {
      group = groups.insert(group, {traits, &report});
    }
    group->names.push_back(report.name);
    if (const Json& tflops = report.verification["tflops"]; !tflops.is_null()) {
      group->tflops.push_back(tflops.number());
    }
  }
  std::ranges::stable_sort(groups, {}, [&](const Group& group) {
    return std::pair{reports.size() - group.names.size(), group.sample->verdict};
  });
  return groups;
}

Row row_of(const Group& group, bool odd) {
  Row row{{(odd ? "* " : "  ") + format_host_list(group.names), odd ? Style::bold : Style::plain}};
  for (const std::string& trait : group.traits) {
    row.push_back({trait.empty() ? "-" : trait});
  }
  row[1].style = style_of(group.sample->verdict);
  if (!group.tflops.empty()) {
    const auto [slowest, fastest] = std::ranges::minmax(group.tflops);
    row.back().text = fmt::format("{:.1f} to {:.1f} TFLOP/s", slowest, fastest);
  }
  return row;
}

} // namespace

std::string encode_report(const std::string& sender, const Json& verification, std::int64_t asked) {
  const std::string text = Json(Json::Object{{"asked", asked}, {"verification", verification}}).dump();
  std::string lines;
  for (std::size_t at = 0; at < text.size(); at += k_piece) {
    lines += fmt::format("{}{} {}|\n", k_mark, sender, text.substr(at, k_piece));
  }
  return lines;
}

std::vector<NodeReport> decode_reports(std::string_view output) {
  std::map<std::string_view, std::string> texts;
  for (const std::string_view line : split_views(output, '\n')) {
    // --label puts the task's number in front. The bar keeps a piece's last blanks from being trimmed.
    const std::string_view rest = text_after(line, k_mark).value_or("");
    if (const std::size_t blank = rest.find(' '); blank != std::string_view::npos && rest.ends_with('|')) {
      texts[rest.substr(0, blank)] += rest.substr(blank + 1, rest.size() - blank - 2);
    }
  }
  std::map<HostName, NodeReport> worst;
  for (const auto& [sender, text] : texts) {
    const Json message = Json::parse(text).value_or(Json{});
    const Json& verification = message["verification"];
    if (const auto verdict = parse_verdict(verification["verdict"].text())) {
      const NodeReport report{verification["host"].text(), *verdict, message["asked"].integer(),
                              verification};
      NodeReport& kept = worst.emplace(split_name(report.name), report).first->second;
      kept = report.verdict > kept.verdict ? report : kept;
    }
  }
  std::vector<NodeReport> reports;
  reports.reserve(worst.size());
  for (auto& [name, report] : worst) {
    reports.push_back(std::move(report));
  }
  return reports;
}

std::string format_host_list(const Strings& names) {
  std::map<std::pair<std::string, bool>, std::vector<HostName>> by_stem;
  for (const std::string& name : names) {
    const HostName host = split_name(name);
    by_stem[{host.stem, host.digits.empty()}].push_back(host);
  }
  Strings parts;
  for (auto& [key, hosts] : by_stem) {
    std::ranges::sort(hosts);
    const std::string ranges = format_ranges(hosts);
    parts.push_back(key.first + (hosts.size() > 1 ? '[' + ranges + ']' : ranges));
  }
  return join(parts, ",");
}

std::string format_nodes(const std::vector<NodeReport>& reports) {
  std::vector<Row> rows{{}};
  for (const char* title : {"  NODES", "VERDICT", "CUDA", "CUDNN", "GPU", "DRIVER", "DETAIL"}) {
    rows.front().push_back({title, Style::dim});
  }
  const std::vector<Group> groups = group_nodes(reports);
  std::string notes = groups.size() > 1 ? "* differs from the first row\n" : "";
  for (const Group& group : groups) {
    rows.push_back(row_of(group, &group != &groups.front()));
    if (const std::string fix = group.sample->verification["fix"].text(); !fix.empty()) {
      notes += printable(fmt::format("fix for {}: {}", format_host_list(group.names), fix)) + '\n';
    }
  }
  return format_table(rows) + notes;
}

} // namespace cudaenv
