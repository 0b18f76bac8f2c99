backsolve_layer(solver_schedule USES reduce_passes engines_sweep engines_search engines_heaps engines_partisan
                                     engines_misere formula_answer)
