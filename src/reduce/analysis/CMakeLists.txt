backsolve_layer(reduce_analysis USES ir reduce)
