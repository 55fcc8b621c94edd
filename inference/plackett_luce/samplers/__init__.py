"""The Gibbs samplers, and the running and recording of their chains.

`finite` samples one model or a fixed number of groups, and `gamma_process` the nonparametric model.
`closed_mixture` and `open_mixture` draw their partitions by `dirichlet_process`.
"""
