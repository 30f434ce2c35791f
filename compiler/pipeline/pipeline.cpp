#include "compiler/pipeline/pipeline.h"

#include "compiler/codegen/codegen.h"
#include "compiler/codegen/ptx_backend.h"
#include "compiler/link/link.h"
#include "compiler/link/ptxas.h"
#include "compiler/phase/cuda_toolkit.h"
#include "compiler/pipeline/nesting.h"
#include "compiler/pipeline/output.h"
#include "compiler/pipeline/passes.h"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/ThreadPool.h>
#include <mlir/Parser/Parser.h>

namespace irfarm::compiler {
namespace {

using namespace mlir;

LogicalResult report(const Twine& problem) {
  llvm::errs() << "irfarm-compile: error: " << problem << '\n';
  return failure();
}

LogicalResult writeFile(StringRef path, StringRef contents) {
  const std::error_code code = replaceFile(path, contents);
  return code ? report("cannot write " + path + ": " + code.message()) : success();
}

/// Some invalid ops crash MLIR's own parser, which leaves the op's name on LLVM's stack of notes.
void reportCrashesAsErrors() {
  llvm::setBugReportMsg("irfarm-compile: error: the input broke the compiler, in this step:\n");
  llvm::EnablePrettyStackTrace();
  llvm::sys::AddSignalHandler([](void*) { std::_Exit(static_cast<int>(Outcome::CompileError)); },
                              nullptr);
}

class Compilation {
public:
  Compilation(const Options& options, std::unique_ptr<llvm::MemoryBuffer> input)
      : options(options), context(MLIRContext::Threading::DISABLED),
        diagnostics(sources, &context) {
    sources.AddNewSourceBuffer(std::move(input), SMLoc());
    DialectRegistry registry;
    irf::registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    // For the attributes that exporters leave. The verify phase refuses unknown ops and types.
    context.allowUnregisteredDialects();
    context.printOpOnDiagnostic(false);
    if (options.threads > 1)
      context.setThreadPool(threads.emplace(llvm::hardware_concurrency(options.threads)));
  }

  Outcome run() {
    for (std::string_view name : phaseNames) {
      llvm::PrettyStackTraceFormat note("%s of %s", std::string(name).c_str(),
                                        options.input.c_str());
      bool ok = false;
      metrics.timePhase(name, [&] { ok = succeeded(runPhase(name)); });
      if (!ok)
        return Outcome::CompileError;
      if (name == options.stopAfter)
        break;
    }
    if ((!file.empty() && failed(writeFile(options.output, file))) ||
        (!options.metrics.empty() && failed(writeFile(options.metrics, metrics.toJson()))))
      return Outcome::BadUsage;
    return Outcome::Compiled;
  }

private:
  LogicalResult runPhase(StringRef name) {
    if (name == "parse") {
      if (checkNesting(sources))
        source =
            parseSourceFile<ModuleOp>(sources, ParserConfig(&context, /*verifyAfterParse=*/false));
      return success(static_cast<bool>(source));
    }
    for (const IrPhase& phase : irPhases())
      if (phase.name == name)
        return phase.run(*source, options, metrics);
    return name == "codegen" ? runCodegen() : runLink();
  }

  LogicalResult runCodegen() {
    if (failed(generateCode(*source, options, program)))
      return failure();
    std::int64_t words = 0;
    for (const auto& function : program.module.functions)
      words += std::ssize(function->code);
    metrics.count("codegen.bytecode_bytes", 4 * words, "bytes");
    if (options.target == "cuda") {
      std::int64_t bytes = 0;
      for (const std::string& unit : program.objects)
        bytes += std::ssize(unit);
      metrics.count("codegen.ptx_bytes", bytes, "bytes");
    }
    return success();
  }

  /// The driver assembles PTX when it loads a module, so ptxas runs only for its counters.
  LogicalResult countRegisters() {
    if (options.metrics.empty() || options.cuda.ptxas == "off")
      return success();
    std::string ptxas = options.cuda.ptxas.empty() ? findPtxas() : options.cuda.ptxas;
    if (ptxas.empty())
      return success();
    auto usage = runPtxas(ptxas, options.cuda.architecture, program.objects);
    if (!usage)
      return report(llvm::toString(usage.takeError()));
    metrics.count("link.registers", usage->registers, "registers");
    metrics.count("link.spill_bytes", usage->spillBytes, "bytes");
    return success();
  }

  LogicalResult runLink() {
    if (options.target == "cuda") {
      if (failed(countRegisters()))
        return failure();
      for (const std::string& unit : program.objects) {
        llvm::append_range(program.module.image, unit);
        program.module.image.push_back(0);
      }
    } else if (!program.objects.empty()) {
      auto image = linkSharedObject(program.objects);
      if (!image)
        return report(llvm::toString(image.takeError()));
      program.module.image = std::move(*image);
    }
    try {
      file = module::serialize(program.module);
    } catch (const module::InputError& error) {
      return report(error.what());
    }
    metrics.count("link.kernel_bytes", std::ssize(program.module.image), "bytes");
    metrics.count("link.module_bytes", std::ssize(file), "bytes");
    return success();
  }

  const Options& options;
  std::optional<llvm::DefaultThreadPool> threads;
  llvm::SourceMgr sources;
  MLIRContext context;
  SourceMgrDiagnosticHandler diagnostics;
  Metrics metrics;
  OwningOpRef<ModuleOp> source;
  Program program;
  std::string file;
};

} // namespace

Outcome compile(const Options& options) {
  if (options.target == "cuda")
    if (std::string problem = checkGpuArchitecture(options.cuda.architecture); !problem.empty()) {
      (void)report(problem);
      return Outcome::BadUsage;
    }
  for (const std::string& output : {options.output, options.metrics})
    if (wouldOverwrite(output, options.input)) {
      (void)report(output + " is the input, and is left as it is");
      return Outcome::BadUsage;
    }
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(options.input);
  if (!input) {
    (void)report("cannot read " + options.input + ": " + input.getError().message());
    return Outcome::BadUsage;
  }
  reportCrashesAsErrors();
  auto compilation = std::make_unique<Compilation>(options, std::move(*input));
  Outcome outcome = compilation->run();
  // Freeing the IR op by op would take time that belongs to no phase.
  llvm::BuryPointer(std::move(compilation));
  return outcome;
}

} // namespace irfarm::compiler
