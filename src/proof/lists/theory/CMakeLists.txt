backsolve_layer(proof_lists_theory USES eval ir proof_decide)
