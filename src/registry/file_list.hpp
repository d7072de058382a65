// The list of what cudaenv wrote into an installed folder. It lies beside the receipt.
#pragma once

#include "util/files.hpp"

#include <map>

namespace cudaenv {

constexpr std::string_view k_file_list_name = ".cudaenv-files.json";

/// Enough of a file to tell that it has changed, wherever it is moved or copied.
struct FileRecord {
  enum class Type { absent, file, program, link, folder, other };

  Type type = Type::absent;
  std::uint64_t size = 0;
  std::string content; ///< a link's target, or a digest: of the whole up to 4 MiB, and else of 16 samples

  bool is_regular() const { return type == Type::file || type == Type::program; }
  bool operator==(const FileRecord&) const = default;
};

/// By the path within the folder, made printable.
using FileList = std::map<std::string, FileRecord>;

/// It follows no link at the end of the path.
FileRecord record_of(const Path& path);

FileList list_files(const Path& folder);
void write_file_list(const Path& folder, const FileList& files);

/// Nothing if the folder has no list that this release can read. Those of release 1.0 have none.
std::optional<FileList> read_file_list(const Path& folder);

enum class FileState {
  as_written,
  edited, ///< a header or a setting that has changed and is no shorter, which people do on purpose
  missing,
  cut_short,
  replaced,
};

/// Pure.
FileState compare_file(const std::string& name, const FileRecord& written, const FileRecord& now);

} // namespace cudaenv
