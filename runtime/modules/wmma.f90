! Of NVIDIA's module of this name, only the copies to shared memory. It has no tensor cores.
module wmma
  use cudadevice, only: pipelineMemcpyAsync, pipelineCommit, pipelineWaitPrior
end module
