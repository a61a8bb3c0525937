"""Laws of the chain, the diffusion and the Gibbs measure, computed without sampling."""
