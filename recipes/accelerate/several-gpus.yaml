# For accelerate launch --config_file: several GPUs. Add --num_processes with their number.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_processes: 2
