backsolve_tests(solver USES solver random_games)
