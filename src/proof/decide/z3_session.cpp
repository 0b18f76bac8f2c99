#include "proof/decide/z3_session.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/time.h>
#include <z3.h>
#include <z3_version.h>

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <limits>
#include <sstream>
#include <string_view>
#include <utility>

#include "backsolve/error.hpp"
#include "base/worker.hpp"

namespace backsolve::proof {
namespace {

constexpr std::uint64_t context_bytes = 20 << 20;

// How many of Z3's steps are one of the budget's. Past 30 kB of assertions, each slows in proportion to their size.
std::int64_t z3_steps_a_step(std::size_t bytes) {
  return std::clamp<std::int64_t>(15'000'000 / static_cast<std::int64_t>(bytes + 1), 1, 500);
}

// Z3 counts no steps while it reads a script, nor for the digits of its numbers. Both take next to no time, unless
// sharing is lost or the numbers keep doubling in length, and then they take for ever. So processor time ends a stall,
// at a bound that no other work comes near.
constexpr std::size_t least_seconds = 2;
constexpr std::size_t bytes_read_a_second = 200'000;
constexpr std::int64_t stall_factor = 10;  // times what all the steps should take

std::size_t seconds_to_read(std::size_t bytes) { return least_seconds + bytes / bytes_read_a_second; }

std::size_t seconds_to_solve(std::size_t bytes, unsigned steps) {
  const double for_steps = seconds_in({stall_factor * steps / z3_steps_a_step(bytes)});
  return 2 * seconds_to_read(bytes) + static_cast<std::size_t>(for_steps);
}

// Z3 is loaded at its first use, since that takes a quarter of the program's start-up.
void* z3_library() {
  static void* const library = [] {
    const std::string major = fmt::format("libz3.so.{}", Z3_MAJOR_VERSION);
    for (const std::string& name : {fmt::format("{}.{}", major, Z3_MINOR_VERSION), major, std::string("libz3.so")}) {
      if (void* const found = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return found;
    }
    throw Error(Fault::system, fmt::format("cannot load Z3: {}", dlerror()), "install the package libz3-4");
  }();
  return library;
}

void* z3_function(const char* name) {
  void* const function = dlsym(z3_library(), name);
  if (function == nullptr) throw Error(Fault::system, fmt::format("Z3 lacks {}", name), "install Z3 4.8 or later");
  return function;
}

#define Z3(name) reinterpret_cast<decltype(&Z3_##name)>(z3_function("Z3_" #name))

// Holds one of Z3's counted objects.
template <typename Handle>
class Held {
 public:
  using Counter = void (*)(Z3_context, Handle);
  Held(Z3_context context, Handle handle, Counter take, Counter release)
      : context_(context), handle_(handle), release_(release) {
    if (handle == nullptr) throw Error(Fault::system, "Z3 could not make one of its objects");
    take(context, handle);
  }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() { release_(context_, handle_); }

  operator Handle() const { return handle_; }

 private:
  Z3_context context_;
  Handle handle_;
  Counter release_;
};

// Ends the process after that much more processor time, unless it is called again first.
void die_after(std::size_t seconds) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGVTALRM);
  std::signal(SIGVTALRM, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &alarm, nullptr);
  const itimerval timer{.it_value = {.tv_sec = static_cast<time_t>(seconds)}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

void throw_if_failed(Z3_context context) {
  const Z3_error_code code = Z3(get_error_code)(context);
  if (code != Z3_OK) throw Error(Fault::system, fmt::format("Z3 failed: {}", Z3(get_error_msg)(context, code)));
}

// The steps that the context has taken since it was made.
std::uint64_t steps_taken(Z3_context context, Z3_solver solver) {
  const Held<Z3_stats> statistics(context, Z3(solver_get_statistics)(context, solver), Z3(stats_inc_ref),
                                  Z3(stats_dec_ref));
  for (unsigned index = 0; index < Z3(stats_size)(context, statistics); ++index) {
    if (std::string_view(Z3(stats_get_key)(context, statistics, index)) != "rlimit count") continue;
    return Z3(stats_is_uint)(context, statistics, index)
               ? Z3(stats_get_uint_value)(context, statistics, index)
               : static_cast<std::uint64_t>(Z3(stats_get_double_value)(context, statistics, index));
  }
  return 0;
}

bool read_model(Z3_context context, Z3_solver solver, const std::vector<std::string>& constants,
                std::vector<Int>& values) {
  const Held<Z3_model> model(context, Z3(solver_get_model)(context, solver), Z3(model_inc_ref), Z3(model_dec_ref));
  for (const std::string& name : constants) {
    Z3_ast constant = Z3(mk_const)(context, Z3(mk_string_symbol)(context, name.c_str()), Z3(mk_int_sort)(context));
    Z3_ast value = nullptr;
    Int number = 0;
    if (!Z3(model_eval)(context, model, constant, true, &value) || !Z3(get_numeral_int64)(context, value, &number)) {
      return false;
    }
    values.push_back(number);
  }
  return true;
}

// The worker's side. Z3 runs nowhere else, so no thread holds one of its locks at a fork.
class Z3Server {
 public:
  // A request is a line of the steps, the arithmetic and the constants, and then the assertions. A reply is the word,
  // the steps and the values, or else `!` and what went wrong.
  std::string serve(const std::string& request) try {
    const std::size_t line_end = request.find('\n');
    std::istringstream line(request.substr(0, line_end));
    std::uint64_t steps = 0;
    int arithmetic = 0;
    line >> steps >> arithmetic;
    std::vector<std::string> constants;
    for (std::string name; line >> std::quoted(name);) constants.push_back(name);
    const Z3Session::Reply reply =
        check(request.substr(line_end + 1), constants, steps, static_cast<Z3Session::Arithmetic>(arithmetic));
    std::string text = fmt::format("{} {}", static_cast<int>(reply.word), reply.steps);
    for (const Int value : reply.values) text += fmt::format(" {}", value);
    return text;
  } catch (const Error& error) {
    return "!" + error.message;
  }

 private:
  Z3_context started() {
    if (context_ != nullptr) return context_;
    Z3_config configuration = Z3(mk_config)();
    context_ = Z3(mk_context)(configuration);
    Z3(del_config)(configuration);
    if (context_ == nullptr) throw Error(Fault::system, "Z3 could not start");
    Z3(set_error_handler)(context_, nullptr);
    return context_;
  }

  Z3Session::Reply check(const std::string& assertions, const std::vector<std::string>& constants, std::uint64_t steps,
                         Z3Session::Arithmetic arithmetic) {
    die_after(seconds_to_read(assertions.size()));
    Z3_context context = started();
    const Held<Z3_solver> solver(context, Z3(mk_simple_solver)(context), Z3(solver_inc_ref), Z3(solver_dec_ref));
    const Held<Z3_params> settings(context, Z3(mk_params)(context), Z3(params_inc_ref), Z3(params_dec_ref));
    const auto symbol = [&](const char* name) { return Z3(mk_string_symbol)(context, name); };
    Z3(params_set_bool)(context, settings, symbol("ctrl_c"), false);
    const auto limit = static_cast<unsigned>(std::min<std::uint64_t>(steps, std::numeric_limits<unsigned>::max()));
    Z3(params_set_uint)(context, settings, symbol("rlimit"), limit);
    if (arithmetic == Z3Session::Arithmetic::older) Z3(params_set_uint)(context, settings, symbol("arith.solver"), 2);
    Z3(solver_set_params)(context, solver, settings);
    throw_if_failed(context);
    Z3(solver_from_string)(context, solver, assertions.c_str());
    throw_if_failed(context);

    die_after(seconds_to_solve(assertions.size(), limit));
    const Z3_lbool verdict = Z3(solver_check)(context, solver);
    const bool failed = Z3(get_error_code)(context) != Z3_OK;  // running out of steps is sometimes reported so

    Z3Session::Reply reply;
    const std::uint64_t total = std::max(steps_taken(context, solver), steps_);
    reply.steps = total - std::exchange(steps_, total);
    if (failed) return reply;
    if (verdict == Z3_L_FALSE) reply.word = Z3Session::Word::unsat;
    if (verdict == Z3_L_TRUE && read_model(context, solver, constants, reply.values)) reply.word = Z3Session::Word::sat;
    return reply;
  }

  Z3_context context_ = nullptr;  // goes with the process
  std::uint64_t steps_ = 0;
};

Z3Session::Reply reply_from(const std::string& text) {
  if (text.starts_with('!')) throw Error(Fault::system, text.substr(1));
  std::istringstream words(text);
  words.imbue(std::locale::classic());
  int word = static_cast<int>(Z3Session::Word::unknown);
  Z3Session::Reply reply;
  words >> word >> reply.steps;
  reply.word = static_cast<Z3Session::Word>(word);
  for (Int value = 0; words >> value;) reply.values.push_back(value);
  return reply;
}

}  // namespace

std::string z3_version() { return Z3(get_full_version)(); }

struct Z3Session::Context {
  Z3Server server;
  Worker worker{{"Z3", context_bytes}, [this](const std::string& request) { return server.serve(request); }};
};

Z3Session::Z3Session(Budget& budget) : budget_(budget) {}
Z3Session::~Z3Session() = default;

Z3Session::Reply Z3Session::check(const std::string& assertions, const std::vector<std::string>& constants,
                                  std::uint64_t steps, Arithmetic arithmetic) {
  budget_.check();
  if (steps == 0) return {};  // to Z3, that is no limit
  // Where the budget's slice is the nearer limit, running out must end the slice and not look like a hard question.
  const std::int64_t left = budget_.steps_left() + 1;
  const std::int64_t rate = z3_steps_a_step(assertions.size());
  const bool is_cut_short = left < static_cast<std::int64_t>(steps) / rate;
  if (is_cut_short) steps = static_cast<std::uint64_t>(left * rate);
  std::ostringstream request;
  request << fmt::format("{} {}", steps, static_cast<int>(arithmetic));
  for (const std::string& name : constants) request << ' ' << std::quoted(name);
  request << '\n' << assertions;
  z3_library();  // before a fork, so that it is loaded once
  // A worker that throws or dies is let go.
  std::unique_ptr<Context> context = context_ ? std::move(context_) : std::make_unique<Context>();
  const std::optional<std::string> text = context->worker.ask(request.view(), budget_);
  if (text) context_ = std::move(context);
  Reply reply = text ? reply_from(*text) : Reply{.steps = 2 * steps};  // asking again would end alike
  budget_.check(is_cut_short && reply.word == Word::unknown ? left : static_cast<std::int64_t>(reply.steps) / rate);
  return reply;
}

}  // namespace backsolve::proof
