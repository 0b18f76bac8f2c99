#include "cli/output_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "cli/command.hpp"

namespace backsolve::cli {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw Error(Fault::usage, "the name of the file to write is empty");
  struct stat existing{};
  if (lstat(path_.c_str(), &existing) != 0 || S_ISREG(existing.st_mode)) {
    draft_ = fmt::format("{}.{}.part", path_, getpid());
  }
  file_ = draft_.empty() ? std::fopen(path_.c_str(), "wbe") : std::fopen(draft_.c_str(), "wbxe");
  if (file_ == nullptr) fail(false);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::fail(bool while_writing) const {
  throw Error(
      while_writing ? Fault::system : Fault::usage,
      fmt::format("cannot write `{}`: {}", path_, std::generic_category().message(errno)),
      while_writing ? "make room on the disk, or choose another path" : "check that its folder exists and is writable");
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail(true);
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail(true);
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail(true);
  draft_.clear();
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace backsolve::cli
