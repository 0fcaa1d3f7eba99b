# For accelerate launch --config_file: several machines. On each, add --machine_rank and --main_process_ip.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 4 # the GPUs of all the machines
main_process_port: 29500
same_network: true
