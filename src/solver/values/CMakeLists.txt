backsolve_layer(solver_values USES verify symmetry solver_schedule)
