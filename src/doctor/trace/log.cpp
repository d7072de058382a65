// The messages are those of glibc's elf/dl-load.c, dl-open.c, dl-close.c and dl-catch.c. None is translated.
#include "doctor/trace/log.hpp"

#include <array>

namespace cudaenv::doctor {
namespace {

constexpr std::size_t k_longest_line = std::size_t{256} << 10;
constexpr std::size_t k_most_kept = std::size_t{32} << 20;
constexpr std::size_t k_most_folders = 1000;

std::optional<std::string_view> after_prefix(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional{text.substr(prefix.size())} : std::nullopt;
}

std::string before(std::string_view text, std::string_view marker) {
  return std::string{text.substr(0, text.find(marker))};
}

/// "libm.so.6" of "libm.so.6 [0]". The number is the loader's namespace.
std::string_view without_namespace(std::string_view text) {
  return text.substr(0, text.rfind(" ["));
}

/// Whether the loader is still mapping or relocating it.
bool is_under_way(const TracedLoad& load) {
  const TracedRequest& first = load.requests.front();
  return !load.succeeded && (load.is_start || (first.is_mapped && !first.is_unloaded));
}

/// The loader lists each folder after its subfolders for kinds of processor.
bool is_for_processor(std::string_view entry, std::string_view later) {
  constexpr std::array<std::string_view, 8> k_kinds{"glibc-hwcaps", "tls",    "haswell", "xeon_phi",
                                                    "avx512_1",     "x86_64", "aarch64", "atomics"};
  const auto below = later.empty() ? std::optional{entry} : after_prefix(entry, std::string{later} + '/');
  return below && contains(k_kinds, below->substr(0, below->find('/')));
}

Strings folders_in(std::string_view list) {
  Strings folders;
  const std::vector<std::string_view> entries = split_views(list, ':');
  for (auto entry = entries.rbegin(); entry != entries.rend() && folders.size() < k_most_folders; ++entry) {
    if (folders.empty() || !is_for_processor(*entry, folders.back())) {
      folders.emplace_back(*entry);
    }
  }
  return {folders.rbegin(), folders.rend()};
}

std::optional<SymbolError> symbol_error_in(std::string_view text) {
  const std::string object = before(text, ": error: ");
  if (const auto rest = text_after(text, ": error: version lookup error: version `")) {
    const std::string_view user = text_after(*rest, "(required by ").value_or("");
    return SymbolError{std::string{user.substr(0, user.rfind(") ("))}, before(*rest, "'"), object};
  }
  if (const auto rest = text_after(text, " error: undefined symbol: ")) {
    return SymbolError{object, before(before(*rest, " "), ",")};
  }
  // The library has that version, and the symbol is not in it.
  if (const auto rest = text_after(text, ": error: relocation error: symbol ")) {
    return SymbolError{object, before(before(*rest, " "), ",")};
  }
  return std::nullopt;
}

std::size_t size_of(const TracedRequest& request) {
  return sizeof(TracedLoad) + sizeof request + request.name.size() + request.user.size() +
         request.file.size();
}

void mark_unloaded(TracedProcess& process, std::string_view file) {
  for (auto load = process.loads.rbegin(); load != process.loads.rend(); ++load) {
    for (TracedRequest& request : load->requests) {
      if (request.is_mapped && !request.is_unloaded && request.file == file) {
        request.is_unloaded = true;
        return;
      }
    }
  }
}

} // namespace

const TracedRequest* TracedLoad::unmet() const {
  return succeeded || error || requests.back().is_mapped ? nullptr : &requests.back();
}

bool TraceParser::is_full() const {
  return m_kept > k_most_kept;
}

void TraceParser::feed(std::string_view bytes) {
  while (!bytes.empty() && !is_full()) {
    const std::size_t end = bytes.find('\n');
    m_line += bytes.substr(0, std::min(end, k_longest_line - m_line.size()));
    if (end == std::string_view::npos) {
      return;
    }
    read_line(m_line);
    m_line.clear();
    bytes.remove_prefix(end + 1);
  }
}

void TraceParser::begin_process(std::int64_t pid, TracedProcess process) {
  m_kept += sizeof process + process.program.size() + join(process.library_path, ":").size();
  for (const TracedLoad& load : process.loads) {
    for (const TracedRequest& request : load.requests) {
      m_kept += size_of(request);
    }
  }
  m_current[pid] = m_processes.size();
  m_processes.push_back(std::move(process));
}

TracedProcess* TraceParser::process_of(std::int64_t pid) {
  const auto found = m_current.find(pid);
  return found != m_current.end() ? &m_processes[found->second] : nullptr;
}

void TraceParser::read_request(std::int64_t pid, std::string_view name, std::string_view event) {
  const auto needed_by = after_prefix(event, "needed by ");
  const auto opened_by = after_prefix(event, "dynamically loaded by ");
  if (!needed_by && !opened_by) {
    return;
  }
  const TracedRequest request{.name = std::string{name},
                              .user = std::string{without_namespace(needed_by ? *needed_by : *opened_by)},
                              .file = std::string{contains(name, '/') ? name : ""}};
  m_kept += size_of(request);
  TracedProcess* process = process_of(pid);
  if (opened_by) {
    if (process == nullptr) {
      begin_process(pid, m_processes.empty() ? TracedProcess{} : m_processes[m_newest_program]);
    }
    process_of(pid)->loads.push_back({.requests = {request}});
    return;
  }
  if (process != nullptr && is_under_way(process->loads.back())) {
    process->loads.back().requests.push_back(request);
    return;
  }
  // Nothing else marks an exec.
  m_newest_program = m_processes.size();
  begin_process(pid, {.program = request.user, .loads = {{.is_start = true, .requests = {request}}}});
}

void TraceParser::read_line(std::string_view line) {
  const std::size_t tab = line.find(":\t");
  const auto pid = tab != std::string_view::npos ? parse_number(trim(line.substr(0, tab))) : std::nullopt;
  if (!pid) {
    return;
  }
  const std::string_view text = line.substr(tab + 2);
  std::string_view file;
  std::string_view event;
  if (const std::size_t end = text.find("];  "); text.starts_with("file=") && end != std::string_view::npos) {
    file = without_namespace(text.substr(0, end)).substr(std::string_view{"file="}.size());
    event = text.substr(end + std::string_view{"];  "}.size());
    read_request(*pid, file, event);
  }
  TracedProcess* const process = process_of(*pid);
  if (process == nullptr || text.empty()) {
    return;
  }
  process->last_error.reset();
  TracedLoad& load = process->loads.back();
  TracedRequest& request = load.requests.back();
  if (const auto tried = after_prefix(text, "  trying file=")) {
    m_kept += tried->size() - std::min(tried->size(), request.file.size());
    request.file = *tried;
  } else if (event == "generating link map") {
    request.is_mapped = request.is_mapped || request.name == file;
  } else if (event == "destroying link map") {
    mark_unloaded(*process, file);
  } else if (const auto path = after_prefix(text, " search path=")) {
    // A folder keeps the label of the first list that had it, and folders that do not exist drop out.
    if (path->ends_with("\t\t(LD_LIBRARY_PATH)") && load.is_start) {
      for (std::string& folder : folders_in(path->substr(0, path->rfind("\t\t")))) {
        if (process->library_path.size() < k_most_folders && !contains(process->library_path, folder)) {
          m_kept += folder.size();
          process->library_path.push_back(std::move(folder));
        }
      }
    }
  } else if (starts_with_any(text, std::array{"calling init: ", "opening file=", "initialize program: "})) {
    load.succeeded = load.succeeded || is_under_way(load);
    load.error = load.succeeded ? std::nullopt : load.error;
  } else if (auto error = symbol_error_in(text)) {
    m_kept += is_under_way(load) ? text.size() : 0;
    if (!is_under_way(load)) {
      process->last_error = std::move(error);
    } else if (!load.error) {
      load.error = std::move(error);
    }
  }
}

} // namespace cudaenv::doctor
