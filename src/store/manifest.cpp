#include "store/manifest.hpp"

#include <fmt/core.h>

#include <charconv>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "cluster/record.hpp"
#include "eval/position.hpp"
#include "store/disk.hpp"

namespace backsolve::store {
namespace {

constexpr std::string_view opening = "backsolve store, format ";
constexpr std::uint64_t longest_file = 64 << 20;
constexpr std::size_t digits_in_name = 16;
constexpr std::size_t longest_shown_value = 400;

using ManifestFields = std::vector<std::pair<std::string_view, std::string>>;

std::string checksum_line(std::string_view body) { return fmt::format("checksum {:016x}\n", checksum(body)); }

void write_fields(const std::string& path, const ManifestFields& fields) {
  std::string text = fmt::format("{}{}\n", opening, format_version);
  for (const auto& [name, value] : fields) text += fmt::format("{} {}\n{}\n", name, value.size(), value);
  write_whole(path, text + checksum_line(text));
}

// The number after `lead` on the first line of `text`, which loses that line.
std::optional<std::uint64_t> take_line(std::string_view& text, std::string_view lead) {
  const std::size_t end = text.find('\n');
  if (!text.starts_with(lead) || end == std::string_view::npos) return std::nullopt;
  std::uint64_t number = 0;
  const auto [stop, fault] = std::from_chars(text.data() + lead.size(), text.data() + end, number);
  if (fault != std::errc() || stop != text.data() + end) return std::nullopt;
  text.remove_prefix(end + 1);
  return number;
}

// The format is read first: a later one need not keep anything else.
std::vector<std::string> read_fields(const std::string& path, const std::vector<std::string_view>& names) {
  const DiskFile file(path, DiskFile::Mode::read);
  if (file.size() > longest_file) throw damaged(path, "it is too long");
  const std::string whole = file.read(0, file.size());
  std::string_view rest = whole;
  const std::optional<std::uint64_t> format = take_line(rest, opening);
  if (format > format_version) {
    throw Error(Fault::usage,
                fmt::format("{} has format {}, which is newer than the format {} that this backsolve reads", path,
                            *format, format_version),
                "use the release that wrote it, or another directory");
  }
  if (format != format_version) throw damaged(path, "its first line does not give a format");
  std::vector<std::string> values;
  for (const std::string_view name : names) {
    const std::optional<std::uint64_t> size = take_line(rest, fmt::format("{} ", name));
    if (!size || *size >= rest.size()) throw damaged(path, fmt::format("its `{}` is missing or cut short", name));
    values.emplace_back(rest.substr(0, *size));
    rest.remove_prefix(*size + 1);
  }
  if (rest != checksum_line(std::string_view(whole).substr(0, whole.size() - rest.size()))) {
    throw damaged(path, "its checksum does not match");
  }
  return values;
}

// Gives how many integers and lists there were.
std::size_t record_value(const Value& value, cluster::RecordWriter& record) {
  record.number(value.is_list() ? value.size() : static_cast<std::uint64_t>(value.number()));
  std::size_t count = 1;
  for (std::size_t index = 0; value.is_list() && index < value.size(); ++index) {
    count += record_value(value.at(index), record);
  }
  return count;
}

// What a writer that was killed at once can leave, and what a new file system starts with.
bool is_harmless(const std::string& name) {
  return name == lock_name || name == manifest_name + std::string(partial_suffix) || name == "lost+found";
}

std::string path_in(const std::string& folder, std::string_view name) { return fmt::format("{}/{}", folder, name); }

}  // namespace

Manifest manifest_of(const eval::Instance& instance) {
  const lang::Rules& rules = *instance.rules;
  std::vector<std::string> settings;
  cluster::RecordWriter values;
  for (lang::Slot slot = rules.first_parameter; slot < rules.first_state; ++slot) {
    const lang::Variable& variable = rules.variables[slot];
    const bool is_short = record_value(instance.fixed[slot], values) <= longest_shown_value;
    settings.push_back(variable.name + "=" +
                       (is_short ? eval::describe(rules, instance.fixed[slot], variable.shape) : "..."));
  }
  return {rules.source->name, rules.source->text, join(settings, " "), digest(values.bytes())};
}

std::optional<Manifest> read_manifest(const std::string& directory) {
  // Listed first: a writer makes the manifest before anything else that is listed.
  const std::vector<std::string> names = entries_of(directory);
  const std::string path = path_in(directory, manifest_name);
  if (exists(path)) {
    const std::vector<std::string> values = read_fields(path, {"game", "rules", "parameters", "values"});
    return Manifest{values[0], values[1], values[2], values[3]};
  }
  for (const std::string& name : names) {
    if (is_harmless(name)) continue;
    throw Error(Fault::usage, fmt::format("{} is not a store: it holds `{}` and no {}", directory, name, manifest_name),
                "nothing there was changed; a new store needs a new or empty directory");
  }
  return std::nullopt;
}

void write_manifest(const std::string& directory, const Manifest& manifest) {
  write_fields(path_in(directory, manifest_name), {{"game", manifest.game},
                                                   {"rules", manifest.rules},
                                                   {"parameters", manifest.parameters},
                                                   {"values", manifest.values}});
}

bool check_manifest(const std::string& directory, const Manifest& wanted) {
  const std::optional<Manifest> found = read_manifest(directory);
  if (!found) return false;
  if (found->rules != wanted.rules) {
    throw Error(Fault::usage, fmt::format("the store {} was made from other rules, in {}", directory, found->game),
                "use another directory; `backsolve store info DIR --rules` prints the rules of a store");
  }
  if (found->values != wanted.values) {
    Error error(Fault::usage, fmt::format("the store {} was made with other parameters", directory),
                "give the same parameters, or use another directory");
    error.notes = {"the store has " + found->parameters, "this job has " + wanted.parameters};
    throw std::move(error);
  }
  return true;
}

std::string folder_name_of(const TableLayout& layout) {
  return fmt::format("{}-{}", layout.engine, digest(layout.description).substr(0, digits_in_name));
}

bool is_table_name(const std::string& name) {
  const std::size_t dash = name.find_last_not_of("0123456789abcdef");
  return dash != std::string::npos && name[dash] == '-' && name.size() - dash - 1 == digits_in_name;
}

TableLayout read_layout(const std::string& folder) {
  const std::vector<std::string> values = read_fields(path_in(folder, layout_name), {"engine", "layout"});
  return {values[0], values[1]};
}

void write_layout(const std::string& folder, const TableLayout& layout) {
  write_fields(path_in(folder, layout_name), {{"engine", layout.engine}, {"layout", layout.description}});
}

std::uint64_t seed_of(const Manifest& manifest, const TableLayout& layout) {
  cluster::RecordWriter record;
  return checksum(
      record.text(manifest.rules).text(manifest.values).text(layout.engine).text(layout.description).bytes());
}

}  // namespace backsolve::store
