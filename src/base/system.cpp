#include "base/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <malloc.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace backsolve {
namespace {

// The numbers at the start of a file; none where it is missing or says "max".
std::vector<std::uint64_t> numbers_in(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::uint64_t> numbers;
  for (std::int64_t number = 0; file >> number && number >= 0;) numbers.push_back(static_cast<std::uint64_t>(number));
  return numbers;
}

// The folders of this process's cgroup and of its ancestors, each of which may set a limit. An empty controller
// means version 2.
std::vector<std::string> cgroup_folders(const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream file("/proc/self/cgroup");
  const std::string key = ":" + controller + ":";
  for (std::string line; std::getline(file, line);) {
    const std::size_t at = line.find(key);
    if (at == std::string::npos) continue;
    for (std::string path = line.substr(at + key.size());; path.erase(path.rfind('/'))) {
      folders.push_back("/sys/fs/cgroup/" + controller + path);
      if (path.find('/') == std::string::npos) break;
    }
  }
  return folders;
}

std::string file_of_process(int process, const std::string& name) {
  return "/proc/" + (process == 0 ? "self" : std::to_string(process)) + "/" + name;
}

std::vector<std::string> pieces_of(const std::string& path, char separator) {
  std::ifstream file(path);
  std::vector<std::string> pieces;
  for (std::string piece; std::getline(file, piece, separator);) pieces.push_back(piece);
  return pieces;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t set;
  auto cores = static_cast<std::uint64_t>(sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                                                      : sysconf(_SC_NPROCESSORS_ONLN));
  for (const std::string controller : {"", "cpu", "cpu,cpuacct"}) {
    for (const std::string& folder : cgroup_folders(controller)) {
      // The quota, and then its period, which version 1 keeps apart.
      auto quota = numbers_in(folder + (controller.empty() ? "/cpu.max" : "/cpu.cfs_quota_us"));
      for (const std::uint64_t period : numbers_in(folder + "/cpu.cfs_period_us")) quota.push_back(period);
      if (quota.size() == 2 && quota[1] > 0) cores = std::min(cores, (quota[0] + quota[1] - 1) / quota[1]);
    }
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

std::uint64_t usable_memory() {
  std::uint64_t bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  for (const auto& [controller, file] : {std::pair{"", "/memory.max"}, {"memory", "/memory.limit_in_bytes"}}) {
    for (const std::string& folder : cgroup_folders(controller)) {
      for (const std::uint64_t limit : numbers_in(folder + file)) bytes = std::min(bytes, limit);
    }
  }
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) bytes = std::min<std::uint64_t>(bytes, address_space.rlim_cur);
  return bytes;
}

std::uint64_t private_memory(int process) {
  const auto pages = numbers_in(file_of_process(process, "statm"));
  return pages.size() < 3 ? 0 : (pages[1] - pages[2]) * page_bytes();
}

std::uint64_t memory_touched_by_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return static_cast<std::uint64_t>(usage.ru_minflt) * page_bytes();
}

void return_free_memory() { malloc_trim(0); }

// Freeing a mapped block raises glibc's thresholds, so the second block comes from the heap, and its tail stays there.
void start_heap_on_huge_pages() {
  constexpr std::size_t bytes = 3 * huge_page_bytes;
  static void* volatile block = nullptr;
  block = std::malloc(bytes + page_bytes());
  std::free(block);
  block = std::malloc(bytes);
  if (block == nullptr) return;
  const std::size_t head = huge_page_bytes - reinterpret_cast<std::uintptr_t>(block) % huge_page_bytes;
  madvise(static_cast<char*>(block) + head, 2 * huge_page_bytes, MADV_HUGEPAGE);
  if (void* const shrunk = std::realloc(block, head)) block = shrunk;  // never touched, so it takes no memory
}

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void* map_pages(std::size_t bytes) {
  void* const mapped =
      mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page_bytes;
  char* const pages = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(pages + bytes, huge_page_bytes - lead);
  madvise(pages, bytes, MADV_HUGEPAGE);  // only advice: small pages work too
  return pages;
}

void unmap_pages(void* pages, std::size_t bytes, std::size_t kept) {
  if (kept < bytes) munmap(static_cast<char*>(pages) + kept, bytes - kept);
}

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }
void close_descriptors_from(int first) { closefrom(first); }

std::string name_of_signal(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? std::string("SIG") + name : "a signal";
}

std::vector<std::string> arguments_of_process(int process) { return pieces_of(file_of_process(process, "cmdline"), 0); }

std::vector<std::string> environment_of_process(int process) {
  return pieces_of(file_of_process(process, "environ"), 0);
}

int parent_of_process(int process) {
  for (const std::string& line : pieces_of(file_of_process(process, "status"), '\n')) {
    if (line.starts_with("PPid:")) return static_cast<int>(std::strtol(line.c_str() + 5, nullptr, 10));
  }
  return 0;
}

std::string own_file() {
  Dl_info symbol{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_file), &symbol, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  const bool is_library = module != nullptr && *module->l_name != 0;
  std::array<char, PATH_MAX> path{};
  return realpath(is_library ? module->l_name : "/proc/self/exe", path.data()) != nullptr ? path.data() : "";
}

void begin_writeback(int descriptor) { sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); }

int open_unnamed_file(const std::string& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EISDIR) errno = EOPNOTSUPP;  // from a kernel that does not know the flag
  return descriptor;
}

bool name_unnamed_file(int descriptor, const std::string& name) {
  const std::string link = file_of_process(0, "fd/" + std::to_string(descriptor));
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool links_to_open_files(const std::string& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

void copy_access_list(const std::string& from, int descriptor) {
  constexpr const char* attribute = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  if (const ssize_t size = getxattr(from.c_str(), attribute, list.data(), list.size()); size > 0) {
    fsetxattr(descriptor, attribute, list.data(), static_cast<std::size_t>(size), 0);
  } else {
    fremovexattr(descriptor, attribute);
  }
}

bool copy_contents(int from, int to) {
  ssize_t count = 1;
  for (off_t offset = 0; count > 0;) count = sendfile(to, from, &offset, 1 << 30);
  return count == 0;
}

void open_on_desktop(std::string path) {
  std::string opener = "xdg-open";
  const std::array<char*, 3> words{opener.data(), path.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  // It may last as long as the browser does, so it is not waited for.
  posix_spawnp(nullptr, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
}

}  // namespace backsolve
