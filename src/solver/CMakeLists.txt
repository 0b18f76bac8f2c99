backsolve_layer(solver USES write solver_values)
target_compile_definitions(backsolve_solver PRIVATE BACKSOLVE_VERSION="${PROJECT_VERSION}")
