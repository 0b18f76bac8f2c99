# libFuzzer targets. The `fuzz` preset compiles every layer with coverage and the sanitizers.
# It leaves out the check of function types, which reads the bytes before a function, and the JIT maps none there.
add_custom_target(fuzzers)

function(backsolve_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  backsolve_set_options(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

backsolve_fuzzer(rules backsolve_workbench)
backsolve_fuzzer(input backsolve_workbench)
backsolve_fuzzer(store backsolve_workbench)
backsolve_fuzzer(engines backsolve_solver backsolve_random_games)
if(TARGET backsolve_jit_plugin)
  add_dependencies(fuzz_engines backsolve_jit_plugin)
endif()
