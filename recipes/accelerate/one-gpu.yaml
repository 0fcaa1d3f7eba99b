# For accelerate launch --config_file: one GPU.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_processes: 1
