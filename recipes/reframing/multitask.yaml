# Stage 1: two copies of the encoder's layers and one decoder learn the authors' two pseudo sets.
stage: multitask
output_dir: runs/multitask
base_model: facebook/bart-base
learning_rate: 4.0e-5
num_train_epochs: 1
per_device_train_batch_size: 16
per_device_eval_batch_size: 16
logging_steps: 50
save_steps: 200
save_total_limit: 1
