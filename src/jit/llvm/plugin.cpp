// The one file that knows LLVM: parses, optimises and compiles a module, and links it into this process with ORC.
#include "jit/plugin.hpp"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include <array>
#include <type_traits>
#include <utility>

namespace backsolve::jit {
namespace {

namespace orc = llvm::orc;

struct PassPipeline {
  const char* passes;
  llvm::CodeGenOptLevel level;
};

// Indexed by OptimisationLevel.
constexpr std::array<PassPipeline, 3> recipes{{
    {"function(mem2reg)", llvm::CodeGenOptLevel::None},
    {"function(sroa,early-cse,simplifycfg,adce)", llvm::CodeGenOptLevel::Less},
    {"function(sroa,early-cse,simplifycfg),globaldce,"
     "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),gvn,"
     "instcombine<no-verify-fixpoint>,adce,simplifycfg)",
     llvm::CodeGenOptLevel::Default},
}};

// Each library has a session of its own, so compilations share nothing and need no lock.
struct LinkedLibrary : Library {
  explicit LinkedLibrary(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session(std::move(process)), linker(session), symbols(session.createBareJITDylib("code")) {
    session.setErrorReporter([this](llvm::Error error) { reported += llvm::toString(std::move(error)); });
  }
  ~LinkedLibrary() override { llvm::consumeError(session.endSession()); }

  std::string reported;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer linker;
  orc::JITDylib& symbols;
};

llvm::Error failure(const llvm::Twine& text) { return llvm::createStringError(llvm::inconvertibleErrorCode(), text); }

const orc::JITTargetMachineBuilder& host_machine() {
  static const orc::JITTargetMachineBuilder machine = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    orc::JITTargetMachineBuilder detected = llvm::cantFail(orc::JITTargetMachineBuilder::detectHost());
    detected.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
    return detected;
  }();
  return machine;
}

llvm::Expected<std::unique_ptr<llvm::Module>> parse(const std::string& text, llvm::LLVMContext& context,
                                                    const llvm::TargetMachine& machine) {
  auto module = std::make_unique<llvm::Module>("rules", context);
  module->setDataLayout(machine.createDataLayout());
  using Triple = std::remove_cvref_t<decltype(module->getTargetTriple())>;  // a string before LLVM 21
  module->setTargetTriple(Triple(machine.getTargetTriple().str()));
  llvm::SMDiagnostic fault;
  if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(text, "rules"), module.get(), nullptr, fault)) {
    return failure(fault.getMessage() + " in `" + fault.getLineContents().take_front(200) + "`");
  }
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (llvm::verifyModule(*module, &stream)) return failure(llvm::StringRef(complaint).take_front(400));
  return module;
}

// LLVM's C interface to its passes spares this file the heaviest of LLVM's headers.
llvm::Error optimise(llvm::Module& module, llvm::TargetMachine& machine, const char* passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error =
      LLVMRunPasses(llvm::wrap(&module), passes, reinterpret_cast<LLVMTargetMachineRef>(&machine), options);
  LLVMDisposePassBuilderOptions(options);
  return llvm::unwrap(error);
}

llvm::Expected<std::shared_ptr<Library>> link(llvm::StringRef translated) {
  const auto [names, bytes] = translated.split('\0');
  llvm::SmallVector<llvm::StringRef> exported;
  names.split(exported, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  auto object = llvm::MemoryBuffer::getMemBufferCopy(bytes, "rules");
  auto process = orc::SelfExecutorProcessControl::Create(nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process) return process.takeError();
  auto library = std::make_shared<LinkedLibrary>(std::move(*process));
  // Generated code may call on the C library, as for `memmove`.
  auto fallback = orc::DynamicLibrarySearchGenerator::GetForCurrentProcess('\0');
  if (!fallback) return fallback.takeError();
  library->symbols.addGenerator(std::move(*fallback));
  if (llvm::Error error = library->linker.add(library->symbols, std::move(object))) return error;
  for (const llvm::StringRef name : exported) {
    auto symbol = library->session.lookup({&library->symbols}, name);
    if (!symbol) return failure(library->reported + llvm::toString(symbol.takeError()));
    library->functions[name.str()] = symbol->getAddress().toPtr<void*>();
  }
  return library;
}

llvm::Expected<std::string> translate(const std::string& text, const PassPipeline& recipe) {
  auto machine = orc::JITTargetMachineBuilder(host_machine()).setCodeGenOptLevel(recipe.level).createTargetMachine();
  if (!machine) return machine.takeError();
  llvm::LLVMContext context;
  auto module = parse(text, context, **machine);
  if (!module) return module.takeError();
  std::string exported;
  for (const llvm::Function& function : **module) {
    if (!function.isDeclaration()) exported += function.getName().str() + '\n';
  }
  if (llvm::Error error = optimise(**module, **machine, recipe.passes)) return error;
  auto object = orc::SimpleCompiler(**machine)(**module);
  if (!object) return object.takeError();
  return exported + '\0' + (*object)->getBuffer().str();
}

std::string translate_text(const std::string& text, OptimisationLevel level, std::string& error) {
  auto translated = translate(text, recipes[static_cast<std::size_t>(level)]);
  if (translated) return std::move(*translated);
  error = llvm::toString(translated.takeError());
  return {};
}

std::shared_ptr<Library> link_translated(const std::string& translated, std::string& error) {
  auto library = link(translated);
  if (library) return *library;
  error = llvm::toString(library.takeError());
  return nullptr;
}

Toolchain describe_toolchain() { return {LLVM_VERSION_STRING, host_machine().getCPU()}; }

}  // namespace
}  // namespace backsolve::jit

const backsolve::jit::Plugin* backsolve_jit_plugin_3() {
  static constexpr backsolve::jit::Plugin plugin{backsolve::jit::describe_toolchain, backsolve::jit::translate_text,
                                                 backsolve::jit::link_translated};
  return &plugin;
}
