# A stage of train.yaml: the scorer learns the table's labels, and its intensities if it has any.
stage: scorer
output_dir: runs/own-scorer
dataset: surprise
first_layer: 6
lora_rank: 8
learning_rate: 1.0e-3
warmup_steps: 10
max_steps: 200
per_device_train_batch_size: 16
logging_steps: 50
save_steps: 100
